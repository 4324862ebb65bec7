"""The OpenAPI description is valid, and the server keeps to it whatever Schemathesis makes of it."""

import os
from urllib.parse import urlsplit

import requests
import schemathesis
from django.core.management import call_command
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.access.calls import Caller, Rule
from tests.access.routes import every_call

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 3))  # For each operation.


def test_the_description_is_valid_and_gives_no_warning(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yml")

    assert "/api/v1/summary/" in (tmp_path / "schema.yml").read_text()


def test_real_and_generated_calls_are_answered_as_described(the, ada, client):
    ada.is_staff = True
    ada.save(update_fields=["is_staff"])
    program = Caller(token=the.api_token)
    schema = schemathesis.openapi.from_dict(client.get("/api/v1/schema/").json())
    faults, real_calls = [], {}

    for call in every_call(the):
        if call.is_api and call.rule != Rule.PUBLIC:
            operation = schema.find_operation_by_path(call.method, urlsplit(call.path).path)
            reply = program.tries(call)
            assert reply.status_code < 300, call
            faults += faults_in(operation.Case(path_parameters=any_path_of(operation)), call, reply)
            real_calls[operation.label] = call
    for found in schema.get_all_operations():
        faults += generated_faults(found.ok(), real_calls[found.ok().label], program)

    assert not faults, "\n".join(faults)


def any_path_of(operation):
    return {parameter.name: 1 for parameter in operation.path_parameters}


def generated_faults(operation, real_call, program):
    faults = []
    cases = operation.as_strategy()
    if operation.body or operation.query:
        cases |= operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(cases)
    def try_one(case):
        for call in calls_for(case, real_call):
            faults.extend(faults_in(case, call, program.tries(call)))

    try_one()
    return faults[:3]


def calls_for(case, real_call):
    """A generated id names nothing, so the query and the body also go to something that exists."""
    request = requests.Request(**case.as_transport_kwargs(base_url="http://testserver")).prepare()
    call = real_call._replace(
        path=request.path_url, body=request.body or b"", content_type=request.headers.get("Content-Type", "")
    )
    yield call
    if case.path_parameters and (case.query or call.body):
        yield call._replace(path=f"{urlsplit(real_call.path).path}?{urlsplit(call.path).query}")


def faults_in(case, call, reply):
    response = schemathesis.Response(
        status_code=reply.status_code,
        headers={name: [value] for name, value in reply.items()},
        content=reply.body.encode(),
        request=requests.Request(call.method, f"http://testserver{call.path}").prepare(),
        elapsed=0,
        verify=False,
    )
    try:
        case.validate_response(response, checks=CHECKS)
    except BaseExceptionGroup as failures:
        for failure in failures.exceptions:
            yield f"{call}: {repr(reply.exc_info[1]) if reply.exc_info else failure.message[:500]}"
