"""Arrays, packed files, and tables that lie on their side or have company."""

import gzip
import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import perceptron_net as pn
from perceptron_net import limits
from perceptron_net.api.tables import as_table
from perceptron_net.errors import LimitError, PerceptronNetError

X, Y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 0, 0, 1])
AND = {"x1": "0011", "x2": "0101", "y": "0001"}
CSV = "x1,x2,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"
MARKDOWN = "|x1|x2|y|\n|-|-|-|\n|0|0|0|\n|0|1|0|\n|1|0|0|\n|1|1|1|\n"
OCTAVE = "# name: X\n# type: matrix\n# rows: 4\n# columns: 2\n 0 0\n 0 1\n 1 0\n 1 1\n\n\n"
OCTAVE += "# name: y\n# type: bool matrix\n# ndims: 2\n 4 1\n 0\n 0\n 0\n 1\n"


def saved(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


def spelt(table):
    return {column.name: "".join(column.cells.texts()) for column in table.columns}


FILES = {
    "gzip": (gzip.compress(CSV.encode("utf-16")), {}, None),
    "npy": (saved(np.save, np.c_[X, Y] * 1.0), {}, None),
    "npz": (saved(np.savez_compressed, y=Y, X=X), {}, 2),
    "npz on its side": (saved(np.savez, X.T, Y), {"transpose": True}, 2),
    "npz with a row of targets": (saved(np.savez, X, Y.reshape(1, -1)), {}, 2),
    "npz by name": (saved(np.savez, a=Y, b=X, c=X), {"sheet": "b,a"}, 2),
    "parquet": (saved(lambda f: pq.write_table(pa.table([*X.T, Y], list(AND)), f)), {}, None),
    "octave": (OCTAVE, {}, 2),
    "sideways": ("x1,0,0,1,1\nx2,0,1,0,1\ny,0,0,0,1\n", {"transpose": True}, None),
    "second table": ("|a|b|\n|-|-|\n|0|1|\n\nAnd:\n\n" + MARKDOWN, {"sheet": 2}, None),
    "orange": ("y\tid\tx1\tx2\nd\ts\tc\td\nclass\tmeta\n0\ta\t0\t0\n0\tb\t0\t1\n0\tc\t1\t0\n"
               "1\td\t1\t1\n", {}, 2),
    "orange with no flags": (CSV.replace("y\n", "y\nc,c,d\n,,\n").replace(",", "\t"), {}, None),
    "arff as Weka reads it": ("@relation r\n@attribute x1 real {2}\n@attribute x2 real\n"
               "@attribute y {0,1} {0.5}\n@data\n0,0 0\n0 1,0\n1 0 0\n1,1,1\n", {}, None),
    "encoding": (CSV.encode("cp037"), {"encoding": "cp037"}, None),
}  # fmt: skip


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_gives_the_same_rows(read, kind):
    content, options, divider = FILES[kind]
    table = read(content, **options)
    assert (spelt(table), table.divider) == (AND, divider)


REFUSED = {
    "not a NumPy file .*Object arrays": (saved(np.save, np.array([{}, 1])), {}),
    r"shape \(2, 2, 2\)": (saved(np.save, X.reshape(2, 2, 2)), {}),
    "X has 2 rows, but y has 4 .*transpose": (saved(np.savez, X=X.T, y=Y), {}),
    "sheet='a,b'": (saved(np.savez, a=X, b=Y), {}),
    "2 tables here, starting on line 1, 8": (f"{MARKDOWN}\n{MARKDOWN}", {}),
    "damaged gzip": (gzip.compress(CSV.encode())[:-9], {}),
    "not a Parquet file": (b"PAR1\0", {}),
    "'klingon' is not the name of an encoding": (CSV, {"encoding": "klingon"}),
    "t.csv:2: row 2, column 'b'": ("a,1,2,3\nb,4,?,6\n", {"transpose": True}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(read, message):
    content, options = REFUSED[message]
    with pytest.raises(PerceptronNetError, match=message):
        read(content, **options).columns[-1].numbers()


def test_a_packed_file_may_not_pass_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    for packed in gzip.compress(b"0,1\n" * 999), saved(np.savez_compressed, np.zeros(999)):
        with pytest.raises(LimitError):
            read(packed)


def test_formulas_that_were_never_worked_out_have_no_value(read):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["a", "y"], [0, "=1-A2"], [1, "=1-A3"]):
        book.active.append(row)
    source = zipfile.ZipFile(io.BytesIO(saved(book.save)))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            xml = source.read(name).replace(b"<v />", b"<v/>").replace(b"<v></v>", b"<v/>")
            copy.writestr(name, xml.replace(b"<v/>", b"<v>0</v>"))
    with pytest.raises(PerceptronNetError, match="no saved value"):
        read(file.getvalue()).column("y").numbers()


@pytest.mark.parametrize("library", ["pyarrow", "pandas", "polars"])
def test_frames_with_gaps_and_categories(library):
    module = pytest.importorskip(library)
    frame = pa.table(
        {"n": [2**60 + 1, None], "k": pa.array(["7", "9"]).dictionary_encode(), "x1": [0, 1],
         "x2": [True, True]}
    )  # fmt: skip
    if library == "pandas":
        frame = frame.to_pandas(types_mapper={pa.int64(): module.Int64Dtype()}.get)
    elif library == "polars":
        frame = module.from_arrow(frame)
    table = as_table(frame)
    assert table.column("n").cells.texts() == [str(2**60 + 1), ""]
    assert [column.nominal for column in table.columns] == [False, True, False, False]
    assert pn.evaluate("xor", frame).tolist() == [[1], [0]]
