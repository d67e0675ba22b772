"""The scenarios of replication.py, and the servers and links that they are played on."""
