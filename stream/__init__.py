"""Live text: everything that touches Kafka."""
