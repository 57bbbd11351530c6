"""FHIR `DiagnosticReport` and `DocumentReference` resources, with what they refer to."""
