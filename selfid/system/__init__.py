"""What the operating system tells of processes, sockets, ttys and files. Only this package uses psutil."""
