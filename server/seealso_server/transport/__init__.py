"""How calls travel: the gRPC port and the HTTP port."""
