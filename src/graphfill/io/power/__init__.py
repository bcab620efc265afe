"""What a MATPOWER case says beyond its tables: its conversions, and its DC power flow."""
