"""Gives the demo's compliance and evaluation pages something to show. A replay skips what is there."""

from io import BytesIO

from compliance.erasure.requesting import request_erasure
from compliance.erasure.targets import find_target
from compliance.export.requesting import request_export
from compliance.importing.readers.shapes import Options
from compliance.importing.requesting import start_import
from compliance.models import Erasure, Export, Import
from compliance.running import run_here
from evaluation.measuring.checks import RunSettings
from evaluation.models import Origin, Run
from evaluation.services.runs import start_run
from tenants.actors import Actor
from tenants.scope import tenant_scope

EXPORTED, ERASED = "maya.okafor", "former.customer"
# The last row is there for the report's list of problems.
OLD_RECORDS = f"""user_id,namespace,content
{EXPORTED},support,Gets her invoices as PDF files.
{ERASED},support,Was on the Fibre 100 plan.
{ERASED},support,Returned the router in person.
tomas.lindqvist,support,
"""


def show_operations(actor: Actor) -> None:
    with tenant_scope(actor.tenant_id):
        missing = {model for model in (Import, Erasure, Export, Run) if not model.objects.exists()}
    if Import in missing:
        run_here(start_import(actor=actor, file=BytesIO(OLD_RECORDS.encode()), options=Options(), wake_worker=False))
    if Erasure in missing:
        with tenant_scope(actor.tenant_id):
            target = find_target(actor, user_id=ERASED)
        run_here(request_erasure(actor=actor, target=target, wake_worker=False))
    if Export in missing:
        run_here(request_export(actor=actor, user_id=EXPORTED, wake_worker=False))
    if Run in missing:
        # Left to the worker, so that the start does not wait for it.
        start_run(actor=actor, data_set=Origin.BUNDLED, settings=RunSettings())
