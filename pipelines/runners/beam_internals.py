"""All that leans on Beam's private names. Check it against each new version of Beam."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any
from unittest.mock import patch

from apache_beam.options import pipeline_options
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner.fn_runner import BundleManager, FnApiRunner
from apache_beam.runners.worker import statesampler

from morph.pipelines.runners.forking import map_forked

BUNDLES_PER_WORKER = 256
SAMPLING_MILLISECONDS = 10


def unknown_flags(flags: Sequence[str]) -> list[str]:
    """Those that no group of Beam's options takes."""
    parser = pipeline_options._BeamArgumentParser(allow_abbrev=False, conflict_handler="resolve")
    for group in pipeline_options.PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    return parser.parse_known_args(flags)[1]


def dataflow_errors(result: Any) -> list[str]:
    """The errors in a Dataflow job's log."""
    messages, _ = result._runner.dataflow_client.list_messages(
        result.job_id(), minimum_importance="JOB_MESSAGE_ERROR"
    )
    return [message.message_text for message in messages]


class LocalRunner(FnApiRunner):
    """FnApiRunner with each stage's bundles spread over forked processes.

    Beam's own parallel modes listen on every interface, import everything again in each worker,
    fix the workers' shares in advance and hang when one dies. A fork inherits the prepared stage.
    """

    def __init__(self, workers: int, after_bundle: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self._workers = workers
        self._after_bundle = after_bundle

    def run_pipeline(self, pipeline: Any, options: Any) -> Any:
        # Each bundle ends by waiting for the sampler's thread to wake, by default up to 0.2 s.
        brisk = partial(statesampler.StateSampler, sampling_period_ms=SAMPLING_MILLISECONDS)
        with patch.object(statesampler, "StateSampler", brisk):
            return super().run_pipeline(pipeline, options)

    def _get_bundle_manager(self, bundle_context_manager: Any) -> BundleManager:
        if bundle_context_manager.stage.is_stateful():  # state lives in this process
            return super()._get_bundle_manager(bundle_context_manager)
        return _ForkingBundleManager(bundle_context_manager, self._workers, self._after_bundle)


class _ForkingBundleManager(BundleManager):
    def __init__(self, stage: Any, workers: int, after_bundle: Callable[[], None]) -> None:
        super().__init__(stage)
        self._workers = workers
        self._after_bundle = after_bundle

    def process_bundle(
        self, inputs: Mapping[str, Any], expected_outputs: dict[str, bytes], *timers: Any
    ) -> tuple[beam_fn_api_pb2.InstructionResponse, list[Any]]:
        stage = self.bundle_context_manager
        bundles = _split(inputs, self._workers * BUNDLES_PER_WORKER)

        def run(index: int) -> tuple[bytes, dict[str, list[bytes]]]:
            recorder: Any = _OutputRecorder(stage)
            tokens = FnApiRunner.get_cache_token_generator(static=False)
            manager = BundleManager(recorder, cache_token_generator=tokens)
            try:
                response, _ = manager.process_bundle(bundles[index], expected_outputs, *timers)
            except BaseException as error:
                raise _original(error) from None
            return response.SerializeToString(), recorder.outputs

        if min(self._workers, len(bundles)) == 1:
            results = (run(index) for index in range(len(bundles)))
        else:
            results = map_forked(run, len(bundles), self._workers)
        merged = beam_fn_api_pb2.InstructionResponse()
        with closing(results):
            for response, outputs in results:
                merged.MergeFromString(response)
                for transform, chunks in outputs.items():
                    for chunk in chunks:
                        stage.get_buffer(expected_outputs[transform], transform).append(chunk)
                self._after_bundle()
        return merged, []


def _original(error: BaseException) -> BaseException:
    """What a DoFn raised, before Beam added the step's name or made a RuntimeError of it."""
    while getattr(error, "_tagged_with_step", False) and error.__context__:
        error = error.__context__
    return error


def _split(inputs: Mapping[str, Any], most: int) -> list[dict[str, Any]]:
    """A stage's encoded input as bundles, of one element each where `most` allows."""
    shares = zip(*(buffer.partition(most) for buffer in inputs.values()), strict=True)
    bundles = [dict(zip(inputs, share, strict=True)) for share in shares]
    return [bundle for bundle in bundles if any(map(any, bundle.values()))] or bundles[:1]


class _OutputRecorder:
    """Stands in for a stage's context, and keeps a bundle's output for the parent to file."""

    def __init__(self, stage: Any) -> None:
        self._stage = stage
        self.outputs: dict[str, list[bytes]] = defaultdict(list)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stage, name)

    def get_buffer(self, buffer_id: bytes, transform_id: str) -> list[bytes]:
        return self.outputs[transform_id]
