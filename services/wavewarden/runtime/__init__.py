"""What every service stands on: the actor loop, the broker, storage and discovery."""
