"""`stator load` against BatchWriteItem."""
