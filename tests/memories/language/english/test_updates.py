import pytest


@pytest.mark.parametrize(
    ("earlier", "text", "value"),
    [
        ("I live in Porto", "just moved to Graz", "Graz"),
        ("i live in porto", "we relocated to graz in january for my wifes job", "graz"),
        ("I live in Porto", "I don't live in Porto anymore, I'm in Graz now", "Graz"),
        ("I live in Porto", "We moved! We're in Graz now.", "Graz"),
        ("I live in Porto", "now that I live in Graz, which gym should I join?", "Graz"),
        ("I work at Acme", "got a new job, im at globex now", "globex"),
        ("I work at Acme", "I'm at Globex now, I quit my job at Acme", "Globex"),
        ("I work at Acme", "I moved from Acme to Globex", "Globex"),
        ("I'm a junior developer", "just got promoted to senior developer!!", "senior developer"),
        ("my number is 07700 900123", "I changed my number, it's 07700 900456 now", "07700 900456"),
        ("my email is a@example.org", "please update my email to b@example.org", "b@example.org"),
        ("The billing service runs on port 8080", "billing is on 9090 now, not 8080", "9090"),
        ("The billing service runs on port 8080", "port changed to 9090. sorry, I meant 9091", "9091"),
        ("the retry limit for the worker is 3", "worker retry limit is 5 now", "5"),
        ("The report is due Friday", "the report deadline moved to next Tuesday", "2024-03-19"),
        ("I have a dentist appointment on Friday", "the appointment got moved to Monday", "2024-03-18"),
        ("order 1042 is pending", "order #1042 got delivered", "delivered"),
        ("my favourite colour is blue", "my favorite color used to be blue but now it's red", "red"),
        ("I'm vegetarian", "been vegan since january", "vegan"),
        ("I use a Pixel", "switched to iPhone", "iPhone"),
        ("I prefer window seats", "I prefer aisle seats now", "aisle seats"),
        ("I go swimming every Wednesday", "I swim on Fridays now", "on Fridays"),
        ("my manager is Tom", "I report to Sue now", "Sue"),
        ("My dog is called Rex", "we renamed the dog to Max", "Max"),
        ("I live in Seville", "not Seville any more - Valencia", "Valencia"),
        ("I work at Norland", "Norland → Bexley Group", "Bexley Group"),
        ("my number is 555-2211", "scrap the old number, it's 555-9034", "555-9034"),
        ("my rent is 900", "landlord hiked the rent to 1050 smh", "1050"),
        ("my salary is 52k", "got a raise, 58k now", "58k"),
        ("my gym is Fitbox", "Changed gyms. Ironworks now.", "Ironworks"),
        ("my dentist is Dr Amari", "switched dentists, seeing Dr Pohl now", "Dr Pohl"),
        ("i weigh 88 kg", "down to 81 kg now", "81 kg"),
        ("the on-call for payments is Ravi", "Mona is on-call for payments now", "Mona"),
        ("the retro is on thursdays", "we do retro on mondays now", "on mondays"),
        ("I drive a Mazda", "sold the mazda, got a Leaf", "Leaf"),
        ("My sister lives in Paris", "my sister Mia moved to Nice", "Nice"),
    ],
)
def test_a_new_value_lands_last_in_the_slot_of_the_old(read, earlier, text, value):
    (old,) = read(earlier).candidates
    new = read(text, earlier=earlier).candidates[-1]
    assert (new.entity, new.key, new.value, new.negated, new.multi) == (old.entity, old.key, value, False, False)
    assert old.value not in new.content


@pytest.mark.parametrize(
    ("earlier", "text", "expected"),
    [
        ("I own a red kayak", "I sold the kayak", ".owns!=red kayak"),
        ("I work at Acme", "got laid off last week :(", ".employer!="),
        ("I smoke", "I quit smoking two weeks ago", ".habit!=smoke"),
        ("I'm vegan", "I used to be vegan", ".diet!=vegan"),
        ("I take metformin", "I stopped taking metformin", ".medication!=metformin"),
        ("I go to the gym on Mondays", "I don't go to the gym anymore", ".go_to_gym_schedule!="),
        ("my flight is on March 20", "my flight got cancelled", "flight.date!="),
    ],
)
def test_giving_something_up_ends_it(slots, earlier, text, expected):
    assert slots(text, earlier=earlier) == [expected]


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        ("my rent is 900", "my sister's rent went up to 1400"),
        ("my rent is 900", "rent might go up to 1000"),
        ("my rent is 900", "rent went up by 50"),
        ("I work at Norland", "new project at work, Apollo"),
        ("I work at Norland", "not at work now, at Starbucks"),
        ("I live in Leeds", "Leeds is so rainy now, Madrid is better"),
        ("my gym is Fitbox", "at the gym now, leg day"),
        ("my name is Ana", "change the name to Untitled"),
        ("my flight is on March 20", "just changed my flight today"),
        ("the billing service runs on port 8080", "billing is down to 2 now"),
        ("my email is a@example.org", "actually send the invite to b@example.org"),
    ],
)
def test_talk_around_a_slot_leaves_it_alone(read, earlier, text):
    (old,) = read(earlier).candidates
    assert (old.entity, old.key) not in [(c.entity, c.key) for c in read(text, earlier=earlier).candidates]


@pytest.mark.parametrize(
    "text",
    [
        "I'm in Madrid this week for a conference.",
        "I'm in Paris now",
        "I'm living in Cork for the summer",
        "I'm moving to Oslo next month",
        "I almost moved to Oslo",
        "I lived in Cork for ten years",
        "Living in Cork would be nice",
        "we moved to Postgres",
        "I moved to the sofa",
        "my brother moved to Hull",
        "The meeting was long and moved to Cork",
    ],
)
def test_only_a_move_changes_the_home(slots, text):
    assert not [slot for slot in slots(text, earlier="I live in Leeds") if slot.startswith(".home")]
