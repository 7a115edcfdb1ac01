"""Kinds of command-line option that several commands have."""

from typing import Annotated

from cyclopts import Parameter, validators

Switch = Annotated[bool, Parameter(negative=())]
AsJson = Annotated[Switch, Parameter(name="--json")]
Share = Annotated[float, Parameter(validator=validators.Number(gte=0, lte=1))]
Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Several = Parameter(consume_multiple=True)
