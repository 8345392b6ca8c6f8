"""Questions that most studies ask."""

from typing import Any


def _question(name: str, en: str, zh: str, **options: tuple[str, str]) -> dict[str, Any]:
    labels = {value: {"en": label[0], "zh": label[1]} for value, label in options.items()}
    return {"name": name, "prompt": {"en": en, "zh": zh}, "options": labels}


READY = {
    "training": _question(
        "training",
        "How much musical training have you had?",
        "您接受过多少音乐训练？",
        none=("None", "没有"),
        some=("Less than five years", "不足五年"),
        long=("Five years or more", "五年或以上"),
        professional=("I study music or work in it", "音乐专业学生或从业者"),
    ),
    "hearing": _question(
        "hearing",
        "As far as you know, is your hearing normal?",
        "据您所知，您的听力正常吗？",
        normal=("Yes", "正常"),
        impaired=("No, I have hearing loss or tinnitus", "有听力损失或耳鸣"),
        undisclosed=("I am not sure, or would rather not say", "不确定或不愿透露"),
    ),
    "equipment": _question(
        "equipment",
        "What are you listening with?",
        "您正在用什么设备聆听？",
        headphones=("Headphones on or over the ears", "头戴式耳机"),
        earphones=("Earphones in the ears", "入耳式耳机"),
        loudspeakers=("Separate loudspeakers", "外接音箱"),
        built_in=("The speakers of a laptop, tablet or phone", "电脑、平板或手机自带的扬声器"),
    ),
}
