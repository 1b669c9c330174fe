"""Skills: playbooks that a model is offered by description, and reads when a task fits."""
