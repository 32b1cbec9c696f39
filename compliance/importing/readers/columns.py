"""What people and other systems call each field. Where a row has several of a field's names, the earliest wins."""

import re
import unicodedata
from functools import lru_cache

_PLACE = {
    "user_id": "user_id user uid customer_id customer person owner username 用户id 用户 用户编号 用户名 客户id 客户",
    "session_id": "session_id session conversation_id thread_id chat_id 会话id 会话 对话id",
    "namespace": "namespace 命名空间",
    "agent_id": "agent_id agent 智能体id 智能体",
    "run_id": "run_id",
}
_TIME = "created_at created create_time timestamp datetime date time 创建时间 记录时间 日期 时间"
_MEMORY = {
    **_PLACE,
    "content": "content memory text fact statement note notes 内容 记忆 记忆内容 文本 事实 备注",
    "shared": "shared 共享",
    "scope": "scope 范围",
    "status": "status 状态",
    "kind": "kind type memory_type 类型 种类",
    "entity": "entity 实体",
    "key": "key attribute 键 属性",
    "value": "value 值 属性值",
    "negated": "negated 否定",
    "multi": "multi 多值",
    "source": "source 来源",
    "confidence": "confidence 置信度 可信度",
    "importance": "importance 重要性 重要度",
    "safety": "safety 安全",
    "pinned": "pinned 置顶 固定",
    "tags": "tags tag labels categories category 标签 分类",
    "metadata": "metadata meta 元数据",
    "stated_at": f"stated_at 陈述时间 {_TIME} updated_at 更新时间",
    "valid_from": "valid_from 生效时间 生效日期",
    "expires_at": "expires_at expires expiry expiration_date 过期时间 到期时间 到期日期",
}
_MESSAGE = {
    **_PLACE,
    "role": "role 角色",
    "content": "content text message 内容 消息 文本",
    "name": "name speaker 姓名 说话人",
    "external_id": "external_id message_id 消息id",
    "created_at": _TIME,
    "tool_calls": "tool_calls",
    "tool_call_id": "tool_call_id",
    "metadata": _MEMORY["metadata"],
}
_CONVERSATION = {**_PLACE, "messages": "messages conversation 消息列表 对话", "created_at": _TIME}
_BOOKKEEPING = """id hash score created_at updated_at last_confirmed_at valid_to revision superseded_by corroborations
    structured_attributes immutable refusal annotations audio function_call reasoning reasoning_content weight"""

Names = dict[str, tuple[str, int]]  # the field, and the name's rank


@lru_cache(maxsize=1024)
def plain_name(header: str) -> str:
    """ "User ID", "userId" and "user_id (required)" are one name."""
    return re.sub(r"\([^()]*\)|[\W_]", "", unicodedata.normalize("NFKC", header[:100]).casefold())


def _names(fields: dict[str, str]) -> Names:
    return {plain_name(name): (field, rank) for field in fields for rank, name in enumerate(fields[field].split())}


MEMORY, MESSAGE, CONVERSATION = _names(_MEMORY), _names(_MESSAGE), _names(_CONVERSATION)
# mem0 rewrites a memory in place, so its text dates from the last update.
MEM0 = MEMORY | _names({"stated_at": "updated_at created_at"})
BOOKKEEPING = frozenset(map(plain_name, _BOOKKEEPING.split()))


def field_of(header: str, names: Names) -> str | None:
    return names.get(plain_name(header), (None, 0))[0]
