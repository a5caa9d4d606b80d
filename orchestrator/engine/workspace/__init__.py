"""Recording what a node changes in a folder by any means, and taking the folder back or forth."""
