"""A trigger in words, in English and in Chinese."""

from collections.abc import Collection
from datetime import UTC, datetime
from itertools import groupby

from cronsim import CronSim

_WEEKDAYS = "日一二三四五六日"
_OTHERS = {
    "watch": ("When a file matching {} is added or changed", "当 {} 有新文件或文件被修改时"),
    "webhook": ("On a POST to /hooks/{}", "收到发往 /hooks/{} 的 POST 请求时"),
    "broken": ("Not scheduled: the workflow has a mistake", "未排期：工作流有错误"),
}
_OF_PLUGIN = 'When the plugin\'s trigger "{}" fires', "当插件触发器“{}”触发时"

# Why a slot did not become a run, as the journal has it.
MISSED = "no server was running"
OVERLAP = "an earlier run had not ended"
FULL = "its queue was full"
LOOP = "it is put off, since each of the last runs seems to have written the file that fired the next"
REMOVED = "its trigger was removed"
CRASHES = "its process died three times at the same point"
# Why a trigger cannot fire.
NO_FOLDER = "its folder does not exist yet."
HELD = "its slots wait until the mistake is mended."
_REASONS = {
    NO_FOLDER: "它监视的文件夹还不存在。",
    HELD: "错误修正之前，到期的运行会排队等待。",
    MISSED: "当时没有服务在运行",
    OVERLAP: "上一次运行尚未结束",
    FULL: "队列已满",
    LOOP: "已推迟：最近几次运行似乎都写入了触发下一次运行的文件",
    REMOVED: "触发器已被删除",
    CRASHES: "进程连续三次在同一处退出",
}


def reason_in(language: str, reason: str) -> str:
    """An error's text stays as it is."""
    return _REASONS.get(reason, reason) if language.lower().startswith("zh") else reason


def words(kind: str, setting: str, language: str) -> str:
    is_chinese = language.lower().startswith("zh")
    if kind != "cron":
        return _OTHERS[kind][is_chinese].format(setting) if kind in _OTHERS else _OF_PLUGIN[is_chinese].format(kind)
    cron = CronSim(setting, datetime.now(UTC))
    if not is_chinese:
        return cron.explain()
    days, times = _days(cron), _times(cron)
    return (
        times
        if days == "每天" and times.startswith("每")
        else f"{days}{'，' if times.startswith('每') else ' '}{times}"
    )


def _days(cron: CronSim) -> str:
    months = "每月" if len(cron.months) == 12 else f"每年 {_spans(cron.months)} 月"
    numbered = [day for day in cron.days if day > 0]
    last = {CronSim.LAST: "最后一天", CronSim.LAST_WEEKDAY: "最后一个工作日"}
    dates = "、".join([*[f" {_spans(numbered)} 日"] * bool(numbered), *(last[day] for day in last if day in cron.days)])
    weekly = {day or 7 for day in cron.weekdays if isinstance(day, int)}
    nths = sorted({(day[0] or 7, day[1]) for day in cron.weekdays if isinstance(day, tuple)})
    named = [f"{'最后一' if nth == CronSim.LAST else f'第 {nth} '}个周{_WEEKDAYS[day]}" for day, nth in nths]
    spans = ["至".join(f"周{_WEEKDAYS[day]}" for day in span) for span in _runs(weekly)]
    weekdays = "、".join([*spans, *named])
    any_date, any_weekday = len(numbered) == 31, len(weekly) == 7
    if (any_date and any_weekday) or (not cron.day_and and (any_date or any_weekday)):
        return "每天" if months == "每月" else f"{months}的每天"
    if any_weekday:
        return months + dates
    if any_date:
        return f"每{weekdays}" if months == "每月" and not named else f"{months}的{weekdays}"
    return f"{months}{dates}中的{weekdays}" if cron.day_and else f"{months}{dates}和{weekdays}"


def _times(cron: CronSim) -> str:
    hours, minutes = sorted(cron.hours), sorted(cron.minutes)
    if len(hours) * len(minutes) <= 6:
        return "、".join(f"{hour:02}:{minute:02}" for hour in hours for minute in minutes)
    step = 60 // len(minutes)
    if len(minutes) > 1 and minutes == list(range(0, 60, step)) and not 60 % step:
        within = "每分钟" if step == 1 else f"每 {step} 分钟"
        return within if len(hours) == 24 else f"{_spans(hours)} 点{within}"
    within = "整点" if minutes == [0] else f"第 {_spans(minutes)} 分钟"
    return f"每小时的{within}" if len(hours) == 24 else f"{_spans(hours)} 点的{within}"


def _spans(numbers: Collection[int]) -> str:
    return "、".join(" 至 ".join(map(str, span)) for span in _runs(numbers))


def _runs(numbers: Collection[int]) -> list[tuple[int, ...]]:
    """Three or more in a row as their first and last; any other by itself."""
    spans: list[tuple[int, ...]] = []
    for _, group in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        spans += [(run[0], run[-1])] if len(run) > 2 else [(number,) for number in run]
    return spans
