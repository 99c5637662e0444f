"""What the system tests share. It reaches the product only as a user or a peer would."""
