"""The path of a centre of mass in free flight: under gravity alone, or through air."""
