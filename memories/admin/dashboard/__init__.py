from memories.admin.dashboard import traffic, work
from memories.admin.dashboard.registry import Board, Card, add_cards, card

__all__ = ["Board", "Card", "add_cards", "card", "traffic", "work"]
