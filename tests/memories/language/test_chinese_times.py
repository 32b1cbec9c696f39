from memories.language.chinese.shapes import TIME


def test_a_run_of_hours_is_read_one_way_only():
    """Each could end with minutes or leave them to the next, and trying every way would never end."""
    assert TIME.fullmatch("每周二晚上7点30分")
    assert not TIME.fullmatch("1111点" * 60 + "左")
