"""From the paths that a user gives to reports. `reports.read_reports` is the way in."""
