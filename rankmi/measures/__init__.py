"""Classes and entropy, the RMI matrix, agreement, and the robust score."""
