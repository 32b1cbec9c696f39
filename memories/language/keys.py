"""The built-in keys. All languages and extractors share them, so a move told in Chinese ends a home told in English."""

from dataclasses import dataclass

from memories.language.extraction import Kind


@dataclass(frozen=True)
class Key:
    kind: Kind = "fact"
    multi: bool = False
    importance: float = 0.5
    safety: bool = False
    profile: bool = False  # worth knowing in every conversation


KEYS: dict[str, Key] = {
    "name": Key(importance=0.9, profile=True),
    "nickname": Key(importance=0.8, profile=True),
    "pronouns": Key(importance=0.8, profile=True),
    "age": Key(importance=0.6),
    "birthday": Key(importance=0.7),
    "hometown": Key(importance=0.6),
    "nationality": Key(importance=0.6),
    "home": Key(importance=0.8, profile=True),
    "address": Key(importance=0.7),
    "time_zone": Key(importance=0.6, profile=True),
    "email": Key(importance=0.7),
    "phone": Key(importance=0.7),
    "employer": Key(importance=0.8),
    "occupation": Key(importance=0.8, profile=True),
    "school": Key(importance=0.6),
    "studies": Key(multi=True, importance=0.6),
    "speaks": Key(multi=True, importance=0.6),
    "relationship_status": Key(importance=0.6),
    "family": Key(multi=True, importance=0.7),
    "pet": Key(multi=True, importance=0.6),
    "owns": Key(multi=True, importance=0.4),
    "uses": Key(multi=True, importance=0.4),
    "allergy": Key(multi=True, importance=1.0, safety=True, profile=True),
    "condition": Key(multi=True, importance=0.9, safety=True),
    "medication": Key(multi=True, importance=0.9, safety=True),
    "diet": Key(importance=0.8, profile=True),
    "dietary_rule": Key(multi=True, importance=0.8, profile=True),
    "consumes": Key(kind="preference", multi=True, importance=0.6),
    "likes": Key(kind="preference", multi=True),  # a dislike is a negated like
    "fears": Key(kind="preference", multi=True),
    "project": Key(multi=True, importance=0.6),
    "habit": Key(multi=True),
    "goal": Key(multi=True, importance=0.6),
    "upcoming": Key(kind="event", multi=True, importance=0.6),
    "event": Key(kind="event", multi=True, importance=0.4),
    "answer_length": Key(kind="instruction", importance=0.9, profile=True),
    "answer_language": Key(kind="instruction", importance=0.9, profile=True),
    "instruction": Key(kind="instruction", multi=True, importance=0.9, profile=True),
}
