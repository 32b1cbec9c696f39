import pytest

from memories.language.rewordings import gist
from memories.language.values import normal_value
from tests.memories.language.test_chinese import remember

REWORDINGS = [
    ("phone_model", "Google Pixel 8", "Pixel8", "Google's Pixel 8 phone", "谷歌的 Pixel 8 手机"),
    ("phone_model", "华为Pura70", "华为的 Pura 70 手机", "Pura70", "Huawei Pura 70"),
    ("phone_model", "一加11", "一加 11 手机"),
    ("car", "丰田的凯美瑞", "凯美瑞轿车"),
    ("car", "Honda Civic", "a Civic"),
    ("跑鞋", "耐克Pegasus40", "耐克的Pegasus 40系列", "耐克Pegasus40跑鞋"),
    ("面霜", "珂润的润浸保湿", "珂润润浸保湿面霜"),
    ("birthday", "3月2号", "3 月 2 日"),
    ("address", "翠湖春天小区", "翠湖春天"),
    ("bank", "Monzo", "Monzo Bank"),
    ("home", "宁波", "宁波市", "浙江宁波", "浙江省宁波市"),
    ("home", "成都市武侯区", "成都武侯区"),
    ("hometown", "云南省", "云南"),
    ("employer", "Initech", "Initech, Inc."),
    ("employer", "蓝湖科技", "蓝湖科技有限公司"),
    ("weight", "62kg", "62 kilos", "62公斤"),
    ("age", "41", "41岁", "41 years old"),
    ("room", "B栋 302", "B 栋302"),
]
CHANGES = [
    ("phone_model", "iPhone 15", "iPhone 15 Pro", "iPhone 1 5", "iPhone", "i", "15", "小米15", "一加15", "phone"),
    ("phone_model", "华为P40", "酷派P40", "P40"),
    ("home", "York", "New York", "New York City"),
    ("home", "北京", "北京大学", "北京市海淀区", "长沙", "长沙县", "吉林", "吉林市", "吉林省"),
    ("location", "山东大学", "山西大学", "河北农村", "河南农村"),
    ("occupation", "engineer", "senior engineer", "销售", "销售经理"),
    ("employer", "Zinc", "Z", "蓝湖", "蓝湖分公司"),
    ("day", "8", "day 8", "-8", "18", "1 8", "1.8", "Sunday", "Sun"),
    ("dose", "5", "5 mg", "5 g", "5 kg", "5斤", "-5 mg", "0.5 mg", "5 mg twice"),
    ("snack", "apple pie", "pie"),
]


def gists(key, *values):
    return {gist(normal_value(value, multi=False), key=key) for value in values}


@pytest.mark.parametrize("case", REWORDINGS, ids=lambda case: case[0])
def test_wordings_of_one_value_share_a_gist(case):
    assert len(gists(*case)) == 1


@pytest.mark.parametrize("case", CHANGES, ids=lambda case: case[0])
def test_different_values_stay_apart(case):
    assert len(gists(*case)) == len(case[1:])


@pytest.mark.parametrize(
    ("first", "then", "held"),
    [
        ("我的手机是荣耀90", "我的手机是荣耀90", "|phone_model|荣耀90|"),
        ("我的手机是华为Pura70", "我的手机是华为Pura70", "|phone_model|华为Pura70|"),
        ("我的手机是华为Pura70", "手机华为Mate70", "|phone_model|华为"),
        ("我的手机是小米14", "现在用小米15", "|phone_model|小米15|"),
        ("我的手机是小米14", "手机换成15了", "|phone_model|小米15|"),
        ("我的电脑是联想小新Pro14", "我的电脑是联想小新Pro14", "|computer|联想小新Pro14|"),
        ("我的工位是A区12号", "我的工位是A区12号", "|desk|A区12号|"),
        ("我的电脑是MacBook", "我手头的电脑是ThinkPad X1", "|computer|ThinkPad X1|"),
        ("成都读书会的地点是重庆", "成都这边已经5-8度了", "成都读书会|location|重庆|"),
        ("成都读书会的地点是重庆", "读书会改到B2了", "成都读书会|location|B2|"),
        ("我姐是学历史的", "我姐学历蛮高的", "older_sister|major|历史|"),
        ("我姐是学历史的", "我姐读的是本科", "older_sister|major|历史|"),
        ("我姐在协和医院上班", "我姐在医院上班", "older_sister|employer|协和医院|"),
        ("我姐在协和医院上班", "我姐在银行上班", "older_sister|employer|银行|"),
    ],
)
def test_a_known_value_is_replaced_by_no_fragment_or_passing_remark(first, then, held):
    (line,) = remember([first, "/", then])
    assert line.startswith(held)
