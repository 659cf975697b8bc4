"""Settings: flags first, then QWRIGHT_* variables, then qwright.toml in the working folder."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PlainSerializer,
    PositiveFloat,
    PositiveInt,
)
from pydantic_settings import (
    BaseSettings,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from qwright.errors import InputError, validating

# A statevector of 30 qubits takes 16 GB.
Qubits = Annotated[int, Field(ge=2, le=30)]


def sampler_name(sampler: Any) -> str:
    """A sampler is given by its name, or in Python as a dimod sampler."""
    return sampler if isinstance(sampler, str) else f"dimod:{type(sampler).__name__}"


def _backend_name(name: str) -> str:
    if name != "aer" and not name.startswith(("fake", "Fake", "ibm_")):
        raise ValueError("use aer, a fake backend such as fake_fez, or a device such as ibm_fez")
    return name


class Settings(BaseSettings):
    """Every setting; docs/settings.md says what each does."""

    model_config = SettingsConfigDict(
        env_prefix="QWRIGHT_",
        env_ignore_empty=True,
        env_nested_delimiter="__",
        toml_file="qwright.toml",
        allow_inf_nan=False,
        frozen=True,
    )

    format: Literal[1] = 1
    seed: NonNegativeInt = 0

    solver: Literal["qaoa", "exact", "anneal", "ga"] = "qaoa"
    sampler: Annotated[Any, PlainSerializer(sampler_name)] = "qaoa"
    backend: Annotated[str, AfterValidator(_backend_name)] | None = None
    max_jobs: PositiveInt | None = None
    estimate: bool = False
    yes: bool = False
    decoupling: bool = False
    twirling: bool = False
    qubits: Qubits = 24
    block_qubits: Qubits = 12
    start: Literal["relaxation", "cold"] = "relaxation"
    decompose: Literal["iterative", "disjoint", "none"] | None = None
    shots: PositiveInt | None = None
    layers: PositiveInt | None = None
    max_blocks: PositiveInt | None = None
    time_unit: Literal["ms", "s", "min", "h"] | None = None
    scheduler: str | None = None
    workers: PositiveInt | None = None

    tolerance: NonNegativeFloat = 1e-3
    strict: bool = False
    reference_seconds: PositiveFloat = 30
    best_known: float | None = None

    sandbox_seconds: PositiveFloat = 60
    sandbox_memory_mb: PositiveInt = 2048
    allow_unsandboxed_code: bool = False

    model: str | None = None
    models: dict[str, str] = {}
    temperature: NonNegativeFloat | None = None
    max_requests: PositiveInt = 60
    max_tokens: PositiveInt = 200_000
    run_seconds: PositiveFloat = 1500
    request_seconds: PositiveFloat = 300
    reply_tokens: PositiveInt = 8192
    attempts: PositiveInt = 3
    review_rounds: PositiveInt = 2
    knowledge_files: list[Path] = []
    skill_files: list[Path] = []
    lean: bool = False
    single_agent: bool = False
    no_skill: bool = False
    no_knowledge: bool = False
    no_review: bool = False

    formulation_attempts: PositiveInt = 3
    coding_attempts: PositiveInt = 3
    pass_threshold: Annotated[float, Field(gt=0, le=1)] = 1.0
    no_feedback: bool = False
    no_judge: bool = False
    direct: bool = False

    protocol: str = "full"
    audit: Literal["during", "after"] = "during"
    submissions: PositiveInt = 5

    @property
    def runs_application(self) -> bool:
        """Whether the generated application answers, and no solver or sampler in its place."""
        return self.solver == sampler_name(self.sampler) == "qaoa"

    @property
    def uses_device(self) -> bool:
        """Whether the backend is a real or a fake device."""
        return self.backend not in (None, "aer")

    def solver_name(self, kernel: str) -> str:
        """What gives the answer to a task for this kernel."""
        if self.runs_application:
            return kernel
        return sampler_name(self.sampler) if self.solver == "qaoa" else self.solver

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        return sources["init_settings"], sources["env_settings"], TomlConfigSettingsSource(cls)


class StoredSettings(Settings):
    """A run's own settings, which today's environment and qwright.toml leave alone."""

    model_config = SettingsConfigDict(toml_file=None)

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        return (sources["init_settings"],)


def load_settings(**flags: Any) -> Settings:
    """Merge the three sources; a flag of None was not given."""
    # Consent to spend money is never taken from a file or the environment.
    flags["yes"] = flags.get("yes") or False
    try:
        with validating("Bad setting"):
            return Settings(**{name: value for name, value in flags.items() if value is not None})
    except SettingsError as error:
        raise InputError(f"Bad QWRIGHT_* variable: {error}") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"qwright.toml: {error}") from error
    except OSError as error:
        raise InputError(f"qwright.toml: {error.strerror}") from error
    except RecursionError as error:
        raise InputError("qwright.toml or a QWRIGHT_* variable is nested too deeply.") from error
