"""Tenace's programs, libraries and headers, and a private queue manager for tests."""

from tenace.installation import PREFIX
from tenace.queue_manager import Purge, PurgedMessage, QueueManager, TenaceError

__all__ = ["PREFIX", "Purge", "PurgedMessage", "QueueManager", "TenaceError"]
