"""What people say of reports: reading it, finding its reports, and applying it to their analyses."""
