"""Writes one made-up table in each form that pyarrow saves. Run it in this folder."""
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

SECONDS = [1773442800, 1773442800, 1773442860, 1773442860, None]


def table(times: pa.Array) -> pa.Table:
    return pa.table({
        "time": times,
        "app": pa.array(["a", "b", "a", "b", "a"]).dictionary_encode(),
        "cpu": pa.array([1.5, None, 2.5, 4, 9], pa.float32()),
        "memory_mib": pa.array([1, 2, 3, 4, 9], pa.uint32()),
        "cost": pa.array([Decimal("-1.25"), Decimal("2.5"), None, None, None], pa.decimal128(20, 2)),
        "tags": pa.array([[1], [], None, [2, 3], []]),
    })


def stamps(unit: str, zone: str | None) -> pa.Array:
    return pa.array(SECONDS, pa.timestamp("s", zone)).cast(pa.timestamp(unit, zone))


def main() -> None:
    pq.write_table(table(stamps("ns", "Asia/Tokyo")), "generated-snappy.parquet", row_group_size=3)
    pq.write_table(table(stamps("us", None)), "generated-zstd.parquet", compression="zstd", data_page_version="2.0", use_dictionary=False,
                   data_page_size=1, write_batch_size=1)
    pq.write_table(table(stamps("ns", None)), "generated-int96.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    plain = table(stamps("ms", "UTC")).slice(0, 4)
    required = pa.schema([field.with_nullable(field.name in ("cpu", "cost", "tags")) for field in plain.schema])
    pq.write_table(plain.cast(required), "generated-delta.parquet", compression="none", use_dictionary=False, store_schema=False,
                   column_encoding={"time": "DELTA_BINARY_PACKED", "memory_mib": "DELTA_BINARY_PACKED"})
    text = table(stamps("s", None).cast(pa.string()))
    with pa.ipc.new_file("generated-text-times.arrow", text.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as file:
        file.write_table(text, max_chunksize=3)
    epoch = table(pa.array(SECONDS))
    with pa.ipc.new_stream("generated-epoch.arrows", epoch.schema) as stream:
        stream.write_table(epoch, max_chunksize=3)


main()
