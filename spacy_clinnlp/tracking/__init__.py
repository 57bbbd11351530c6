"""Follow-up and lesions across the reports of a patient."""
