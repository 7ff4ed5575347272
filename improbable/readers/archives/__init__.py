"""The formats that hold other files: compression, zip, tar and web archives."""
