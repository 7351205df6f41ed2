"""Models read from ONNX give what onnxruntime gives, and those that cannot are refused."""

import itertools
import json
from decimal import Decimal, localcontext

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import FileError, FormatError, LimitError, OptionError

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
helper, numpy_helper = onnx.helper, onnx.numpy_helper
traffic_signs = pytest.importorskip("benchmarks.onnx").traffic_signs

QONNX = "qonnx.custom_op.general"


class Model:
    """A chain of nodes. Each reads the one before, unless `on` names another tensor."""

    def __init__(self, *shape, seed=0, opset=17, rows="rows"):
        self.shape, self.opset, self.rows = shape, opset, rows
        self.rng = np.random.default_rng(seed)
        self.nodes, self.constants, self.last = [], [], "image"

    def __call__(self, operator, *operands, on=None, **attributes):
        names = [self.tensor(each) for each in (self.last if on is None else on, *operands)]
        self.last = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [self.last], self.last, **attributes))
        return self

    def tensor(self, value):
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def signs(self, *shape):
        return self.rng.choice([-1.0, 1.0], shape)

    def normalise(self, channels, spread=4):
        scale, bias, mean = self.rng.normal(size=(3, channels))
        variance = self.rng.uniform(0.5, 2, channels) * spread**2
        return self("BatchNormalization", scale, bias / 3, mean, variance)

    def sign(self, style="larq"):
        before = self.last
        if style == "larq":
            return self("Sign")("Add", 0.1)("Sign")
        if style == "brevitas":
            return self("BipolarQuant", 0.5, domain=QONNX)("Div", 0.5)
        if style == "where":
            return self("Less", 0.0)("Where", -1.0, 1.0)
        if style == "clipped":
            return self("Clip", -1.0, 1.0)("Tanh").sign()
        self("Greater", 0.0)("Cast", to=1)("Mul", 2.0)("Sub", 1.0)
        return self("Sub", before)("Add", before)("Sign") if style == "estimator" else self

    def save(self, path, **options):
        source = helper.make_tensor_value_info("image", 1, [self.rows, *self.shape])
        result = helper.make_empty_tensor_value_info(self.last)
        graph = helper.make_graph(self.nodes, "test", [source], [result], self.constants)
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid(QONNX, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path, **options)
        return path


def runtime(path, rows):
    """onnxruntime's output, a line for each row, with `BipolarQuant` in standard operators."""
    model = onnx.load(path)
    graph, nodes = model.graph, []
    graph.initializer.append(numpy_helper.from_array(np.float32(0), "zero"))
    for node in graph.node:
        if node.op_type != "BipolarQuant":
            nodes.append(node)
            continue
        (value, scale), (name,) = node.input, node.output
        nodes += [
            helper.make_node("Less", [value, "zero"], [f"{name} low"]),
            helper.make_node("Neg", [scale], [f"{name} minus"]),
            helper.make_node("Where", [f"{name} low", f"{name} minus", scale], [name]),
        ]
    source, result = graph.input[0], helper.make_empty_tensor_value_info(graph.output[0].name)
    axes = source.type.tensor_type.shape.dim
    axes[0].dim_param = "rows"
    model.graph.CopyFrom(helper.make_graph(nodes, "test", [source], [result], graph.initializer))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    images = rows.astype(np.float32).reshape(-1, *(axis.dim_value for axis in axes[1:]))
    return session.run(None, {source.name: images})[0].reshape(len(rows), -1)


def rows_for(circuit, count=2000):
    rng, shape = np.random.default_rng(1), (count, len(circuit.input_names))
    if circuit.reals:
        return rng.normal(size=shape).astype(np.float32)
    return rng.choice([-1 if circuit.bipolar else 0, 1], shape)


def assert_same_classes(path, circuit, rows):
    theirs = runtime(path, rows)
    classes = theirs[:, 0] if theirs.dtype.kind == "i" else theirs.argmax(axis=1)
    assert len(set(classes)) > 1
    one_hot = classes[:, None] == np.arange(len(circuit.output_names))
    assert ((pn.evaluate(circuit, rows) > 0) == one_hot).all()


def assert_same_bits(path, input_bits="bipolar"):
    circuit = pn.load(path, input_bits=input_bits)
    rows = rows_for(circuit, 500)
    theirs = runtime(path, rows) > 0
    assert theirs.any() and not theirs.all()
    assert np.array_equal(pn.evaluate(circuit, rows) > 0, theirs)


def test_the_mnist_network_keeps_its_weights(corpus):
    path = corpus / "bnn/mnist.onnx"
    circuit = pn.load(path, input_bits="bipolar")
    assert repr(circuit) == "<Circuit mnist: (x[0..783]) -> (y[0..9]), 555 units>"
    assert {weight for unit in circuit.units for weight in unit.weights} == {-1, 1}
    digits = np.loadtxt(corpus / "bnn/digits.csv", delimiter=",", skiprows=1, usecols=range(784))
    noise = np.random.default_rng(0).choice([1, -1], (3000, 784), p=[0.9, 0.1])
    assert_same_classes(path, circuit, np.tile(digits, (300, 1)) * noise)


def test_brevitas_network_on_grey_pixels(corpus):
    path = corpus / "bnn/TFC_1W1A.onnx"
    rows = np.random.default_rng(0).integers(0, 5, (2000, 784)) / 4  # With ties, at one half.
    assert_same_classes(path, pn.load(path), rows)


@pytest.mark.parametrize("input_bits", [None, "binary", "bipolar"])
@pytest.mark.parametrize("style", ["larq", "brevitas", "where", "clipped", "cast", "estimator"])
def test_convolutional_networks(style, input_bits, tmp_path):
    m = Model(2, 7, 6, seed=len(style) % 4)
    m("Conv", m.signs(4, 2, 3, 3), m.rng.normal(size=4), pads=[1, 1, 1, 1])
    m.normalise(4).sign(style)
    m("Conv", m.signs(6, 4, 2, 2) / 8)("MaxPool", kernel_shape=[2, 2], strides=[2, 1])
    m.normalise(6, 1).sign(style)("MaxPool", kernel_shape=[1, 2], strides=[1, 2])
    m("Transpose", perm=[0, 2, 3, 1])("Reshape", [0, -1])
    m("Gemm", m.signs(16, 36), m.rng.normal(size=16), transB=1, alpha=0.5, beta=2.0)
    m.normalise(16).sign(style)("MatMul", m.signs(16, 5)).normalise(5)
    path = m("Softmax").save(tmp_path / "m.onnx")
    circuit = pn.load(path, input_bits=input_bits)
    assert_same_classes(path, circuit, rows_for(circuit))
    # Unequal scales of the scores must not bring long weights.
    assert max(abs(weight) for unit in circuit.units for weight in unit.weights) < 1 << 12


WINDOWS = [
    {"strides": [2, 3]},
    {"pads": [0, 1, 2, 0]},
    {"dilations": [2, 1], "pads": [1, 0, 1, 1]},
    {"auto_pad": "SAME_UPPER", "strides": [2, 2]},
    {"auto_pad": "SAME_LOWER"},
    {"auto_pad": "VALID", "strides": [3, 1]},
]
POOLS = [*WINDOWS, {"ceil_mode": 1, "strides": [3, 3], "pads": [1, 1, 1, 1]}]
LAYERS = [
    *(lambda m, w=w: m("Conv", m.signs(4, 2, 3, 2), group=2, **w) for w in WINDOWS),
    *(lambda m, w=w: m("MaxPool", kernel_shape=[3, 2], **w) for w in POOLS),
    *(lambda m, w=w: m("AveragePool", kernel_shape=[3, 2], **w) for w in POOLS),
    lambda m: m("AveragePool", kernel_shape=[3, 2], count_include_pad=1, **POOLS[-1]),
    lambda m: m("Reshape", [0, 4, 30])("Conv", m.signs(2, 4, 5), strides=[2]),
    lambda m: m("Reshape", [0, 2, 2, 5, 6])("Conv", m.signs(2, 2, 2, 2, 2)),
    lambda m: m("GlobalAveragePool"),
    lambda m: m("Conv", m.signs(2, 4, 2, 2))("GlobalMaxPool")("Sub", 7.0),
    lambda m: m("ReduceMean", [1, -1], keepdims=0),
    lambda m: m("ReduceSum", [2]),
    lambda m: m("Pad", [0, 0, 1, 0, 0, 0, 2, 1], 1.0)("Conv", m.signs(2, 4, 3, 3)),
    lambda m: m("Pad", [0, 0, 1, 2, 0, 0, 2, 1], mode="reflect"),
    lambda m: m.sign()("Pad", [0, 0, 1, 1, 0, 0, 1, 1], -1.0)("MaxPool", kernel_shape=[2, 2]),
    lambda m: m("Slice", [4], [0], [3], [-2])("Gather", [2, 0, 2], axis=1)("Unsqueeze", [1]),
    lambda m: m("Neg")("Concat", "image", axis=2)("Flatten")("Dropout"),
    lambda m: m("MatMul", m.last, on=m.signs(3, 5)),
    lambda m: m("MatMul", m.signs(6)),
    lambda m: m("MatMul", m.rng.normal(size=(6, 3)))("MatMul", m.rng.normal(size=(3, 4))),
    lambda m: m("Conv", m.signs(4, 4, 1, 1))("Add", "image"),
    lambda m: m.normalise(4, 1)("Conv", m.signs(3, 4, 2, 2)).normalise(3, 1).normalise(3, 1),
    lambda m: m.normalise(4)("MaxPool", kernel_shape=[2, 2])("Sub", m.last, on=0.5),
    lambda m: m.sign().normalise(4, 1)("MaxPool", kernel_shape=[2, 2]),
    lambda m: m("Sigmoid")("Greater", 0.5)("Not")("Cast", to=1),
    lambda m: m("Relu")("Sub", 0.5),
    lambda m: m("Relu")("MaxPool", kernel_shape=[1, 2])("Sign"),
    lambda m: m("Neg")("Clip", -6.0, 0.0)("Sign")("Add", 0.5),
    lambda m: m("Relu")("Clip", -1.0, 0.7).normalise(4, 1),
    lambda m: m("Slice", [-9], [-99], [3], [-1]),
    lambda m: m("Pad", [-1, 2, 1, -2], 0.5, [-1, 2]),
    lambda m: m("Pad", [0, 0, -1, 2, 0, 0, 2, -1], mode="edge"),
    lambda m: m("Pad", [0, 0, 1, 2, 0, 0, 2, 1], mode="wrap"),
    lambda m: m("DepthToSpace", blocksize=2, mode="CRD")("SpaceToDepth", blocksize=2),
    lambda m: m.sign()("Cast", to=3)("Cast", to=2)("Cast", to=1)("Sub", 9.0),
]


@pytest.mark.parametrize("input_bits", [None, "bipolar"])
@pytest.mark.parametrize("layer", LAYERS)
def test_each_operator(layer, input_bits, tmp_path):
    m = layer(Model(4, 5, 6, opset=19))("Mul", [-1.0])("Add", 0.01).sign()
    assert_same_bits(m.save(tmp_path / "m.onnx"), input_bits)


@pytest.mark.parametrize(
    "ending",
    [
        lambda m: m,
        lambda m: m("LogSoftmax", axis=1),
        lambda m: m("Sigmoid"),
        lambda m: m("Softmax")("ArgMax", axis=1, keepdims=0),
        lambda m: m("ArgMax", axis=-1, select_last_index=1)("Cast", to=6),
    ],
)
def test_tied_scores(ending, tmp_path):
    m = Model(6)
    path = ending(m("MatMul", m.signs(6, 4))).save(tmp_path / "m.onnx")
    rows = np.array(list(itertools.product([-1, 1], repeat=6)))
    assert_same_classes(path, pn.load(path, input_bits="bipolar"), rows)


@pytest.mark.parametrize(("ending", "middle"), [("Identity", 0), ("Sigmoid", 0.5)])
def test_one_score_is_one_bit(ending, middle, tmp_path):
    path = Model(2)("Gemm", [[1.0], [-2.0]], [0.25])(ending).save(tmp_path / "m.onnx")
    rows = rows_for(circuit := pn.load(path))
    assert np.array_equal(pn.evaluate(circuit, rows), runtime(path, rows) > middle)


def test_thresholds_are_exact_where_floats_would_round(tmp_path):
    # The mean is far off, so that each threshold is a small difference of large numbers.
    rng = np.random.default_rng(0)
    variance = rng.uniform(1, 2, 200).astype(np.float32)
    scale = rng.choice([-1, 1], 200).astype(np.float32)
    mean = np.full(200, 2.0**22, np.float32)
    bias = (scale * mean / np.sqrt(variance.astype(float))).astype(np.float32)
    m = Model(4)("MatMul", np.ones((4, 200)))
    m("BatchNormalization", scale, bias, mean, variance, epsilon=0.0)("Sign")
    circuit = pn.load(m.save(tmp_path / "m.onnx"), input_bits="binary")
    columns = [list(map(Decimal, each.tolist())) for each in (scale, bias, mean, variance)]
    with localcontext(prec=80):
        wanted = [
            [int(g * (ones - u) / v.sqrt() + b > 0) for g, b, u, v in zip(*columns, strict=True)]
            for ones in range(5)
        ]
    assert pn.evaluate(circuit, np.tri(5, 4, -1)).tolist() == wanted


def test_a_scale_of_zero_gives_a_constant(tmp_path):
    m = Model(3)("BatchNormalization", [0.0, 0.0, 1.0], [1.0, -1.0, 0.5], np.zeros(3), np.ones(3))
    assert_same_bits(m("Sign").save(tmp_path / "m.onnx"))


def test_quant_of_one_bit_and_weights_of_many(tmp_path):
    m = Model(3)
    m("Quant", 0.5, 0.0, 3.0, on=[[0.7], [-9.0], [1.3]], domain=QONNX, signed=1, narrow=1)
    m("MatMul", m.last, on="image")("Quant", 2.0, 0.0, 1.0, domain=QONNX, signed=1, narrow=0)
    (unit,) = pn.load(m.save(tmp_path / "m.onnx")).units
    assert (unit.name, unit.weights, unit.bias, unit.tie_high) == ("y", (1, -3, 3), 0, True)


def test_a_fixed_batch_and_an_old_version(tmp_path):
    m = Model(2, 2, rows=8, opset=9)
    m("Pad", pads=[0, 0, 1, 0, 0, 0], value=2.0)("Unsqueeze", axes=[1])("Reshape", [8, 6])
    m("Mul", np.ones((8, 6)))("MatMul", np.arange(6.0)[:, None])
    (unit,) = pn.load(m.save(tmp_path / "m.onnx")).units
    assert (unit.weights, unit.bias) == ((1, 2, 4, 5), 6)


@pytest.mark.parametrize("opset", [9, 11])
def test_attributes_of_older_versions(opset, tmp_path):
    m = Model(2, 3, opset=opset)("Unsqueeze", axes=[3, 1])("Transpose", perm=[0, 3, 1, 2, 4])
    m("Squeeze", axes=[1, 2])("Sign")
    if opset == 9:
        m("Slice", starts=[-2], ends=[9], axes=[1])("Pad", pads=[0, 0, 0, 0, 0, 1], value=-1.0)
    assert_same_bits(m.save(tmp_path / "m.onnx"))


@pytest.mark.parametrize("mode", ["ROUND", "FLOOR", "CEIL"])
@pytest.mark.parametrize("narrow", [0, 1])
@pytest.mark.parametrize(("bits", "signed"), [(1, 0), (2, 1), (3, 0), (8, 0), (8, 1)])
def test_quantised_inputs(bits, signed, narrow, mode, tmp_path):
    low, high = (
        (narrow - 2 ** (bits - 1), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1 - narrow)
    )
    given = {"signed": signed, "narrow": narrow, "rounding_mode": mode, "domain": QONNX}
    steps = np.arange(low - 1, high + 1)
    m = Model(1)("Quant", 0.5, 1.0, float(bits), **given)("Greater", [(steps - 0.5) / 2])
    rows = np.arange(4 * low - 12, 4 * high + 12)[:, None] / 8
    rounded = {"ROUND": np.rint, "FLOOR": np.floor, "CEIL": np.ceil}[mode]
    wanted = rounded(np.clip(rows * 2 + 1, low, high)) > steps
    assert np.array_equal(pn.evaluate(m.save(tmp_path / "m.onnx"), rows) > 0, wanted)


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(("layout", "shape"), [("NCHW", (2, 1, 1, -1)), ("NHWC", (2, -1))])
def test_multi_threshold(layout, shape, count, tmp_path):
    m = Model(2, 2, 2)
    thresholds, rows = m.rng.integers(-2, 3, (2, count)) / 2, m.rng.integers(-3, 4, (200, 8)) / 2
    m("MultiThreshold", thresholds, data_layout=layout, out_scale=2.0, out_bias=-1.0, domain=QONNX)
    reached = (rows.reshape(-1, 2, 2, 2, 1) >= thresholds.reshape(shape)).sum(axis=-1)
    path = m("Greater", count - 0.5).save(tmp_path / "m.onnx")
    assert np.array_equal(pn.evaluate(path, rows), reached.reshape(-1, 8) > count / 2)


@pytest.mark.parametrize(
    ("weight", "ending", "words"),
    [(0.5, "Softmax", ""), (0.1, "Identity", "exact tie"), (1.0, "Tanh", "saturates")],
)
def test_a_note_says_where_floats_may_differ(weight, ending, words, tmp_path):
    m, notes = Model(6), []
    path = m("MatMul", m.signs(6, 2) * weight)(ending).save(tmp_path / "m.onnx")
    pn.load(path, input_bits="bipolar", note=notes.append)
    assert [words in str(note) for note in notes] == [True] * bool(words)


def test_a_network_as_larq_exports_it(tmp_path):
    onnx.save(
        traffic_signs(np.random.default_rng(0), side=6, classes=7), path := tmp_path / "m.onnx"
    )
    rows = np.random.default_rng(0).integers(0, 256, (200, 6 * 6 * 3))
    assert_same_classes(path, pn.load(path), rows)


@pytest.mark.parametrize("seed", range(20))
def test_random_moves_in_any_version(seed, tmp_path):
    m = Model(3, 4, 5, seed=seed, opset=[9, 10, 11, 13, 18][seed % 5])
    rng, axes = m.rng, m.rng.permutation([1, 2, 3])[:2]

    def move(operator, since, **operands):
        """Before version `since`, these operands were attributes."""
        if m.opset < since:
            return m(operator, **{name: np.array(v).tolist() for name, v in operands.items()})
        return m(operator, *operands.values())

    move("Pad", 11, pads=rng.integers(-1, 3, 8) * [0, 1, 1, 1, 0, 1, 1, 1])
    if m.opset < 10:
        move("Slice", 10, starts=rng.integers(-9, 0, 2), ends=[99, 99], axes=axes)
    else:
        m("Slice", rng.integers(-9, 9, 2), [-99, -99], axes - 4, rng.integers(-2, 0, 2))
    new = rng.permutation([1, 2, 3, 4, 5])[:2]
    move("Unsqueeze", 13, axes=new)
    move("Squeeze", 13, axes=new[:1])
    m("Transpose", perm=[0, *rng.permutation([1, 2, 3, 4]).tolist()])("Flatten")
    path = m("Add", 0.5).sign().save(tmp_path / "m.onnx")
    rows = rows_for(circuit := pn.load(path, input_bits="bipolar"), 50)
    assert np.array_equal(pn.evaluate(circuit, rows), runtime(path, rows))


def test_a_real_input_meets_the_threshold_that_it_is_written_as(tmp_path):
    path = Model(1)("GreaterOrEqual", 0.1).save(tmp_path / "m.onnx")
    assert pn.evaluate(path, [[0.1], [0.0999999]]).tolist() == [[1], [0]]


@pytest.mark.parametrize(
    ("fan_in", "bias", "input_bits", "refused"),
    [(4, 0, "bipolar", True), (5, 0, "bipolar", False), (4, 6, "bipolar", False),
     (5, 0, "binary", True), (5, 0.5, "binary", False), (5, 0, None, True), (5, 0.5, None, False)],
)  # fmt: skip
def test_a_bare_sign_must_not_see_zero(fan_in, bias, input_bits, refused, tmp_path):
    m = Model(fan_in)("MatMul", np.ones((fan_in, 1)))("Add", float(bias))("Sign")
    path, notes = m.save(tmp_path / "m.onnx"), []
    if refused:
        with pytest.raises(FormatError, match=r"node 'Sign_2' \(Sign\) can see a sum of exactly 0"):
            pn.load(path, input_bits=input_bits)
    else:
        assert len(pn.load(path, input_bits=input_bits, note=notes.append).units) == 1
        assert any("read as +1" in str(note) for note in notes) == (input_bits is None)


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        (lambda m: m("Sin"), "node 'Sin_0' (Sin) is not among the operators"),
        (lambda m: m("Relu"), "node 'Relu_0' (Relu) gives more than two values"),
        (lambda m: m("Quant", 1.0, 0.0, 40.0, domain=QONNX), "bits, from 1 to 16"),
        (lambda m: m("BipolarQuant", 1.0, domain=QONNX, flip=1), "is not read: 'flip'"),
        (lambda m: m("Add", 1.0, axis=1), "attribute that is not read: 'axis'"),
        (lambda m: m("Dropout", 0.5, True), "drops values at random"),
        (lambda m: m.sign()("Pad", [0, 0, 0, 1]), "the constant 0 among its signs"),
        (lambda m: m("Tanh")("Greater", 0.5), "is compared with 0.5"),
        (lambda m: m("Sign", domain="other"), "node 'Sign_0'"),
        (lambda m: m("Mul", "image"), "node 'Mul_0' (Mul) needs a constant"),
        (lambda m: m("Tanh")("MatMul", np.ones((4, 2))).sign(), "'Tanh_0' (Tanh) gives more"),
        (lambda m: m("Softmax")("Greater", 0.5), "node 'Softmax_0'"),
        (lambda m: m("Reshape", [1, 2, 2])("ArgMax", axis=1), "in several lists"),
        (lambda m: m("Cast", to=7), "node 'Cast_0'"),
        (lambda m: m("Div", 0.0), "divides by 0"),
        (lambda m: m("Add", np.nan), "not a finite number"),
        (lambda m: m("MatMul", np.ones((3, 2))), "node 'MatMul_0' (MatMul) is not valid ONNX"),
        (lambda m: m("Add", "absent"), "reads 'absent', which no earlier node gives"),
        (lambda m: m("BatchNormalization", *-np.ones((4, 4))), "variance that is not positive"),
        (lambda m: m("Shape"), "does not depend on the input"),
    ],
)
def test_what_no_circuit_can_do_is_named(layer, words, pnet):
    result = pnet("info", layer(Model(4)).save("m.onnx"))
    assert result.exit_code == 2
    assert result.stderr.startswith("m.onnx: ") and words in result.stderr


def small():
    m = Model(5)
    return m("MatMul", m.signs(5, 3)).normalise(3)("Sign")


def test_a_damaged_file_is_read_or_refused(tmp_path):
    path = small().save(tmp_path / "m.onnx")
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for length in range(1, whole.index(QONNX.encode()) - 5, 3):
        path.write_bytes(whole[:length])
        with pytest.raises(FormatError, match="truncated"):
            pn.load(path)
    refused = 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + rng.bytes(1) + whole[place + 1 :])
        try:
            pn.load(path)
        except pn.PerceptronNetError:
            refused += 1
    assert refused > len(whole) // 3


def test_external_data_is_read_only_from_beside_the_file(tmp_path):
    (folder := tmp_path / "model").mkdir()
    options = {"save_as_external_data": True, "location": "m.data", "size_threshold": 0}
    path = small().save(str(folder / "m.onnx"), **options)
    assert pn.load(path).units == pn.load(small().save(tmp_path / "whole.onnx")).units
    data = (folder / "m.data").rename(tmp_path / "m.data")
    with pytest.raises(FileError, match=r"no file 'm\.data' beside"):
        pn.load(path)
    (folder / "m.data").write_bytes(data.read_bytes()[:-1])
    with pytest.raises(FormatError, match="past the end"):
        pn.load(path)
    (folder / "link").symlink_to(data)
    for location in ("../m.data", str(data), "link"):
        model = onnx.load(path, load_external_data=False)
        model.graph.initializer[0].external_data[0].value = location
        (folder / "other.onnx").write_bytes(model.SerializeToString())
        with pytest.raises(FormatError, match="only from the model's folder"):
            pn.load(folder / "other.onnx")


@pytest.mark.parametrize(
    "model",
    [
        lambda: Model(3, 4000, 4000)("Sign"),
        lambda: Model(32, 64, 64)("Conv", np.ones((32, 32, 3, 3)))("Sign"),
        lambda: Model(1, 900, 900)("Conv", [[[[1.0]]]]).sign()("Conv", [[[[1.0]]]]).sign(),
        lambda: Model(2000).sign()("MatMul", np.ones((2000, 400)))("Softmax"),
        lambda: Model(1)("Expand", [10**6, 10**6])("Sign"),
        lambda: Model(1)("ConstantOfShape", on=[10**6, 10**6])("Add", "image"),
        lambda: Model(1, 900, 900)("MaxPool", kernel_shape=[400, 400]),
    ],
)
def test_a_huge_model_is_refused_before_it_is_expanded(model, tmp_path, monkeypatch):
    monkeypatch.delattr("perceptron_net.formats.onnx.reader.Translation")
    with pytest.raises(LimitError):
        pn.load(model().save(tmp_path / "m.onnx"))


def test_every_command_takes_input_bits(pnet):
    small().save("m.onnx")
    assert pnet("convert", "m.onnx", "m.yaml", "--input-bits", "bipolar").exit_code == 0
    assert pn.load("m.yaml").units == pn.load("m.onnx", input_bits="bipolar").units
    assert pnet("equiv", "m.onnx", "m.yaml", "--input-bits", "bipolar").exit_code == 0
    assert json.loads(pnet("count", "--input-bits", "binary", "m.onnx", "--json").stdout)
    for words in (["count", "m.onnx"], ["table", "m.onnx"], ["convert", "m.onnx", "m.v"]):
        assert "--input-bits" in pnet(*words).stderr
    with pytest.raises(OptionError, match="binary or bipolar"):
        pn.load("m.onnx", input_bits="signs")


def test_the_missing_library_is_named(pnet, monkeypatch):
    monkeypatch.setattr("perceptron_net.formats.registry.find_spec", lambda name: None)
    assert ".[onnx]" in pnet("convert", "xor", "m.onnx").stderr
