"""Tables with named columns: reading them with pandas, and turning them into numbers."""
