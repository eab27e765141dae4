"""What is made of the figures: verdicts, a table and a chart."""
