"""A review item as a question that an agent can put to the user, in the language of the memory."""

from memories.language.scripts import is_chinese

_WHICH = (
    "I have “{existing}” on record, but also heard “{memory}” Which is right?",
    "我记录的是“{existing}”，但又得知“{memory}”。哪个是对的？",
)
_SHARED_VALUE = (
    "“{memory}” clashes with “{existing}” Which should change?",
    "“{memory}”与“{existing}”冲突。应该改哪一个？",
)
_STILL_TRUE = ("Is this still right: “{memory}”", "这条信息现在还对吗：“{memory}”？")
_MAY_I_KEEP = ("Should I remember this: “{memory}”", "需要我记住这条信息吗：“{memory}”？")


def question_for(conflict_type: str, memory: str, existing: str = "") -> str:
    if conflict_type in ("contradiction", "approval", "uniqueness"):
        wordings = _MAY_I_KEEP if not existing else _SHARED_VALUE if conflict_type == "uniqueness" else _WHICH
    else:
        wordings = _STILL_TRUE
    return wordings[is_chinese(memory)].format(memory=memory.rstrip("。"), existing=existing.rstrip("。."))
