from django.test import Client

from tests.product import Product


def test_djangos_deployment_checks_pass_behind_https(tmp_path):
    product = Product(tmp_path / "data", env={"MEMPLATFORM_HTTPS": "true"})
    checked = product.run("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr
    assert "(3 silenced)" in checked.stdout
    # Django checks this only where it finds its own CSRF middleware by name.
    assert "CSRF_COOKIE_SECURE = True" in product.run("diffsettings").stdout


def test_the_csrf_check_is_silenced_because_a_form_without_a_token_is_refused(db):
    browser = Client(enforce_csrf_checks=True, headers={"host": "localhost"})
    assert browser.post("/admin/login/", {"username": "admin", "password": "guess"}).status_code == 403
