import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.secrets import asks_for_secret, has_secret, is_secret_name, redact, redact_answer, redact_json

RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

# Each secret stands between « and ».
SECRETS = f"""
My password is «Maple-Quay-41» and I live in Leeds.
my pw is «hunter2»
my password is «sunshine».
ok so the wifi password's «bluefish» btw
My password is «correct horse battery staple».
My passphrase is "«the rain in spain»", remember it
I changed my password to «Zx9!kkq2» yesterday.
i reset my gmail password to «marmalade»
Changed my password from «oldOne1» to «newOne2».
I changed my password. The new one is «Tr0ub4dor&3».
The password for my bank account is «p@ssw0rd!»
The password to the router is now «admin123».
password: «swordfish»
my password’s «tiger99»
my password, which I never share, is «Kx82!pp»
my password isn't «hunter2» anymore, it's «hunter3»
my password is «hunter2» and my wife's is «hunter3»
my password is «iloveyou» don't tell anyone
here's my key: «{RANDOM}»
密码就用«abc123»吧
我的密码是我生日«19900307»
wifi密码是«8个8»
身份证号码是 «4403 0419 9003 0712 3X»
**Password:** «s3cr3t99»
username bob, password «b0bRocks»
«hunter22» is my password
Use «Kite$9000» as the password.
my login is anna / «Wint3r2024»
My PIN is «4821», don't tell.
my pin number is «4 8 2 1»
The pin is «four eight two one»
The door code is «7731#»
Your verification code is «482913».
PASSWORD=«letmein»
export DB_PASSWORD="«two words»"
PGPASSWORD=«abc» psql
psql --password «s3cret1» --host db
Server=db;Password=«abcdef»;Database=shop
https://example.com/?user=bo&password=«abcdef»&page=2
{{"password": "«open sesame»", "user": "bo"}}
postgres://app:«p@ss:w0rd»@db.example.com:5432/shop
redis://:«hunter»@localhost
curl -u bob:«letmein» https://example.com
mysql -u root -p«toor99» shop
my api key is «9f8e7d6c5b4a»
AWS_SECRET_ACCESS_KEY=«{RANDOM}/x+»
STRIPE_KEY=«{RANDOM}»
try «sk-proj-{RANDOM}» instead
«ghp_{RANDOM}»
用«sk-{RANDOM}»这个
«AKIA{RANDOM[:16].upper()}» and «AIza{RANDOM}»
«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}».
Authorization: Bearer «{RANDOM}»
Authorization: Basic «Ym9iOmxldG1laW4=»
我的密码是«Chun5feng!66»，住在杭州。
密码改成了«abc12345»
wifi密码：«88888888»
wifi密码«woaini1314»别告诉别人
我把邮箱密码设置为 «Mima2024» 了
密码从«abc123»改成«xyz789»了
密码我已经换成«sunshine»了
密码改了，新的是«Qq112233»
银行卡密码是«六六八八九九»
口令是«芝麻开门»。
密码是“«我爱北京»”
密码是«ａｂｃ１２３»
«Zhang123»是我的密码
账号admin，密码«Root@123»
验证码«583920»，五分钟内有效
My card is «4111 1111 1111 1111», cvv «123».
«5555-5555-5555-4444» 12/29 «737»
pay for the order with «378282246310005»
card number «4111 1111 1111 1112»
用«４１１１１１１１１１１１１１１１»付款
卡号«6222 0212 3456 7890 123»是工行的
«4111111111111111» «5555555555554444»
身份证号«44030419900307123X»。
我是«440304199003071234»
身份证：«440304900307123»
My SSN is «219099999» and hers is «219-09-9998».
NI number «qq 12 34 56 c», or «AB123456C»
My passport number is «X1234567».
护照号码是«E12345678»
""".strip().splitlines()

ORDINARY = """
I forgot my password again. My order number is 20250301991.
my password is too weak
My password is wrong.
The password is case-sensitive.
My password is expired and I can't log in
My password is stored in 1Password.
My password is 12 characters long.
my password is the same as before
A strong password is paramount.
What is my password?
I need a password to login.
I changed my password to something stronger.
I changed my password on 2024-03-01.
I forgot my password for the shop and my phone number is 13800138000
I forgot my password, it was 2019 when I last used it
password_min_length: 12
password = os.environ["DB_PASSWORD"]
PASSWORD=${DB_PASSWORD}
PWD=/home/anna/code
Error: password: required
The secret is patience.
My secret is 20 minutes of yoga.
The token is expired
next_page_token=abc123def
SORT_KEY=name
My secret is 10,000 steps.
max_tokens: 4000
token: 4000
The pin is on the map.
Connect it to pin 13.
The pass is 2400 metres high.
I hope to pass 2024 exams
My bus pass is 120 dollars
My order number is 4111111111111111.
Tracking number: 4111 1111 1111 1111
订单号是4111111111111111
快递单号：440304199003071234
Call +44 20 7946 0958 or 415-555-0132 or +4915112345678.
At 1718000000000 on 2024-06-10 12:30:45
commit 4111111111111111abcdef0123456789abcdef01
id 12345678-4111-1111-1111-111111111111
pi is 3.4111111111111111
My card ends in 4242.
My passport expires 2031-04-05.
passport: 2031-04-05
https://example.com:8080/a@b and git@example.com:me/repo.git
pip install sk-learn-extras-for-everyone
the bearer of bad news
密码忘了
密码是什么？
我的密码是我的生日
密码太简单了，我的手机号是13800138000
密码是8位的
密码错误3次
密码学是一门有趣的课
密码改了，现在是2024年
身份证丢了
""".strip().splitlines()


@pytest.mark.parametrize("marked", SECRETS)
def test_secret_is_replaced_and_the_rest_is_kept(marked):
    text = marked.replace("«", "").replace("»", "")
    expected = re.sub("«.*?»", "[redacted]", marked)
    assert redact(text) == expected
    assert has_secret(text)
    assert not has_secret(expected)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_talk_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize("ending", ["\n-----END RSA PRIVATE KEY-----", ""])
def test_private_key_block_is_removed_even_when_cut_short(ending):
    block = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}\n{RANDOM}=={ending}"
    assert redact(f"Here:\n{block}\nDoes it work?") == "Here:\n[redacted]\nDoes it work?"


FRAGMENTS = sorted({word.strip("«»") for line in SECRETS + ORDINARY for word in re.split("([ «»])", line)})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*FRAGMENTS, *[" "] * 300]) | st.text(max_size=3), max_size=20).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    once = redact(text)
    assert redact(once) == once


@pytest.mark.parametrize(
    "key", ["password", "db_password", "apiKey", "X-API-Key", "accessToken", "密码", "wifi密码", "card_number", "cvv"]
)
def test_names_of_secrets_are_known(key):
    assert is_secret_name(key)


@pytest.mark.parametrize(
    "key", ["max_tokens", "key", "password_hint", "next_page_token", "secretary", "spin", "boarding_pass", "passport"]
)
def test_other_names_are_not_secret(key):
    assert not is_secret_name(key)


def test_json_loses_secrets_at_any_depth_and_keeps_the_rest():
    kept = {"order_id": 4111111111111111, "orderNo": "4111111111111111", "max_tokens": 4000, "token": None}
    value = {
        "a": [{"password": "weak", "pin": 1234}, "my pw is hunter2", 4111111111111111],
        "env": [{"name": "API_KEY", "value": "abc"}],
        **kept,
    }
    assert redact_json(value) == {
        "a": [{"password": "[redacted]", "pin": "[redacted]"}, "my pw is [redacted]", "[redacted]"],
        "env": [{"name": "API_KEY", "value": "[redacted]"}],
        **kept,
    }


def test_tool_call_arguments_stay_valid_json():
    arguments = json.dumps({"card": 4111111111111111, "note": '密码是"abc123"', "n": 2})
    redacted = json.loads(redact_json({"arguments": arguments})["arguments"])
    assert redacted == {"card": "[redacted]", "note": '密码是"[redacted]"', "n": 2}


def test_json_in_a_string_keeps_its_spelling_when_it_holds_no_secret():
    assert redact_json('{"a":1.50,  "b":"\\u4f60"}') == '{"a":1.50,  "b":"\\u4f60"}'


def test_repeated_key_does_not_hide_a_secret():
    assert "hunter2" not in redact_json('{"a": "my pw is hunter2", "a": 1}')


@pytest.mark.parametrize(
    "text",
    ["What is your password?", "Please enter your 4-digit PIN.", "Password?", "请输入您的密码", "你的身份证号是多少？"],
)
def test_request_for_a_secret_is_noticed(text):
    assert asks_for_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        "Did you forget your password?",
        "What is your password manager?",
        "What's your secret?",
        "Never share your password.",
        "What is your order number?",
        "请不要告诉别人你的密码",
    ],
)
def test_talk_about_secrets_is_no_request(text):
    assert not asks_for_secret(text)


@pytest.mark.parametrize(
    "marked",
    [
        "«hunter2»",
        "«sunshine»",
        "Sure, it's «4821».",
        "hang on, I think «Blue42!x» should work",
        "是«abc123»",
        "I forgot it.",
        "No",
        "我忘了",
        "No idea, but my order number is 20250301991",
    ],
)
def test_bare_answer_loses_only_its_secret(marked):
    assert redact_answer(marked.replace("«", "").replace("»", "")) == re.sub("«.*?»", "[redacted]", marked)
