"""HL7 v2 result messages."""
