"""What people call their columns and rows."""

import re

from earmark_analysis.tables.names import fold


def _set(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


_ROLES = {
    "listener": "listener participant subject rater judge assessor respondent annotator user person proband teilnehmer "
    "hörer auditeur oyente 听者 听音人 听音者 被试 受试者 评价者 评委 人",
    "clip": "clip stimulus stimuli stim sound audio file filename sample excerpt recording song track target wav "
    "音频 样本 片段 刺激",
    "question": "question 问题",
    "value": "value rating score response answer choice bewertung 评分 得分",
}
_ROLE_OF = {word: name for name, usual in _ROLES.items() for word in usual.split()}
_FILLERS = {"id", "ids", "no", "nr", "number", "name", "code", "path", "序号", "编号"}

_ATTRIBUTES = _set(
    "age sex gender group experience expertise training years background timestamp date time duration comment comments "
    "note notes remarks email language truth condition system family order simulated id no nr number name code "
    "alter geschlecht gruppe 年龄 性别 组别 专业 备注 序号 编号 姓名"
)
"""Headers that name neither a clip nor a listener."""

SUMMARIES = _set(
    "mean means average avg mos median total sum stdev stddev std variance deviation mittelwert durchschnitt summe "
    "standardabweichung moyenne écart promedio 均值 平均 平均值 平均分 中位数 标准差 方差 合计 总分 总计"
)
SHORT_SUMMARIES = _set("m sd se sem n min max var ci count mw standarderror")
"""These may be somebody's initials, so they count as summaries only after another one."""

_QUALIFIERS = _set("of all overall grand dev standard error type rating ratings score scores")


def words(header: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))


def role(header: str) -> str:
    """`listener` for `Participant ID`, `clip` for `stimulus`, and so on; empty for a header that says nothing."""
    telling = [word for word in words(header) if word not in _FILLERS]
    if len(telling) != 1:
        return ""
    return _ROLE_OF.get(telling[0]) or _ROLE_OF.get(telling[0].removesuffix("s"), "")


def is_summary(name: str) -> bool:
    """Whether a row or column is named like a statistic of the others: `Mean`, `Std. dev.`, `average rating`."""
    parts = set(words(name))
    return bool(parts & SUMMARIES) and parts <= SUMMARIES | SHORT_SUMMARIES | _QUALIFIERS


def is_attribute(name: str) -> bool:
    """Whether a row or column is named like a fact about listeners or clips: `Age`, `Years of training`."""
    parts = set(words(name))
    return bool(parts & _ATTRIBUTES) and parts <= _ATTRIBUTES | {"of", "musical", "listener"}
