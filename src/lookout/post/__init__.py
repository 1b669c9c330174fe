"""What crosses between machines by itself: messages, news, limits, notifications and webhooks."""
