"""Why a service refused. The API turns these into problem documents, and the admin into messages."""


class Refusal(Exception):
    status = 400
    code = "invalid"

    def __init__(self, detail: str, *, field: str = "") -> None:
        super().__init__(detail)
        self.detail = detail
        self.field = field


class Invalid(Refusal):
    """The input makes no sense."""


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    """Also what the actor may not see, so that its existence stays unknown."""

    status = 404
    code = "not_found"


class WrongState(Refusal):
    """The input made sense, but not for the row as it stands now."""

    status = 409
    code = "wrong_state"


class NotStored(Refusal):
    """The request was sound, and policy keeps it out. The API answers 200 and says so, so that a chat goes on."""

    status = 200
    code = "not_stored"


class OwnerGone(WrongState):
    code = "owner_gone"


class LimitReached(Refusal):
    status = 429

    def __init__(self, detail: str, *, retry_after: int) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class RateLimited(LimitReached):
    code = "rate_limited"


class QuotaExceeded(LimitReached):
    code = "quota_exceeded"
