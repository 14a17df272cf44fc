"""What an operator does to a stack: configure it, check it, replay its failures and fill its history."""
