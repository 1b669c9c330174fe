"""Mail never reaches a model whose provider may train on it."""
