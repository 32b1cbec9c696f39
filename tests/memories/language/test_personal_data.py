import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.personal.policy import Category, conceal, conceal_json, find

ALL = list(Category)

# The marked parts must go, and the rest must stay.
FOUND = {
    Category.EMAIL: [
        "Write to «ana.silva+shop@mail.example.co.uk».",
        "我的邮箱是«wang_li@example.cn»，谢谢",
        "邮箱：«ｗａｎｇ＠ｅｘａｍｐｌｅ．ｃｎ»",
        "It's «bo [at] example [dot] org», or <«o'neil@example.ie»>",
    ],
    Category.PHONE: [
        "Call «(415) 555-0132» or «415-555-0199».",
        "I'm on «+44 20 7946 0958» 9 to 5",
        "my number is «4155550132»",
        "Tel.«5550132»",
        "Try «07700 900123».",
        "我的手机号是«13812345678»。",
        "«138 1234 5678» «13912345678»",
        "电话改成«62345678»了，座机«010-62345678»",
        "Order 88213344, phone: «555 0132»",
    ],
    Category.HEALTH: [
        "I have «type 2 diabetes» and take «metformin 500mg».",
        "I'm «allergic to peanuts, kiwi and shellfish», so no satay.",
        "My son has a «nut allergy».",
        "She was «diagnosed with Fabry disease» last year.",
        "I have «depression» and my «blood pressure is 150/95».",
        "I take «Zorvexa 20 mg» for «tendonitis».",
        "我«对花生过敏»，不要放。",
        "我妈妈有«高血压»，每天吃«降压药»。",
        "他去年«确诊了克罗恩病»。",
    ],
}
ORDINARY = [
    "Order 13812345678 shipped on 2026-03-14, tracking number 415-555-0132.",
    "订单号13812345678，金额13800000000元，日期2026-03-14",
    "Call me on 2026-03-14 or 14.03.2026, or call 20260314.",
    "It listens on 192.168.100.200:8080, port 5432, version 10.2.1234.",
    "The price is $1,299,000.00, or 1299000 dollars, up +1234567.89.",
    "ISBN 978-0-306-40615-7, timestamp 1766669276, id 550e8400-e29b-41d4-a716-446655440000.",
    "Clone git@github.com:a/b.git, ssh deploy@host.example.com, use icon@2x.png and react@18.2.0.",
    "I'm sick of this. We have a healthy margin, and the pain point is the cold start.",
    "The Great Depression was a stroke of bad luck. I have a stroke of genius. It's my blind spot.",
    "I'm allergic to meetings, with impostor syndrome, in academia since April.",
    "We diagnosed the bug; the health check is fine and the patient user waits.",
    "这个项目流产了，其中风险很大，我们通过敏捷开发解决了老毛病，真让人头疼。",
]


@pytest.mark.parametrize(("category", "marked"), [(each, text) for each in FOUND for text in FOUND[each]])
def test_personal_data_is_found_under_its_own_category_alone(category, marked):
    text = marked.replace("«", "").replace("»", "")

    assert [text[start:end] for start, end, _ in find(text, [category])] == [
        part.partition("»")[0] for part in marked.split("«")[1:]
    ]
    assert find(text, set(Category) - {category}) == []


@pytest.mark.parametrize("text", ORDINARY)
def test_numbers_and_figures_of_speech_are_left_alone(text):
    assert conceal(text, ALL) == text


def test_json_is_judged_by_its_keys_and_stays_valid():
    kept = {"order_id": 13812345678, "condition": "used", "ok": True}
    arguments = json.dumps({"mobileNumber": 5550132, "allergies": ["kiwi"], "to": "a@example.com", **kept})

    concealed = json.loads(conceal_json({"arguments": arguments}, ALL)["arguments"])

    assert concealed == dict.fromkeys(("mobileNumber", "allergies", "to"), "[redacted]") | kept


@given(st.lists(st.sampled_from([*ORDINARY, "a@example.com", "13812345678", "asthma", "对", "过敏", "+", "(", "1"])))
def test_findings_are_ordered_and_apart_and_no_address_survives(parts):
    text = " ; ".join(parts)
    edges = [edge for start, end, _ in find(text, ALL) for edge in (start, end)]

    assert edges == sorted(set(edges))
    assert "a@example.com" not in conceal(text, ALL)
