//! Values, to and from Python. `_values.py` has brought those that come in to a few plain types.

use num_bigint::BigInt;
use oddsmith::{Fraction, Given};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyInt, PyList, PyRange, PyString, PyTuple, PyType};

/// An `int` or a `Fraction`.
pub fn number(value: &Bound<PyAny>) -> PyResult<Fraction> {
    if value.is_exact_instance_of::<PyInt>()
        && let Ok(small) = value.extract::<i64>()
    {
        return Ok(small.into());
    }
    let [top, bottom] = ["numerator", "denominator"].map(|part| value.getattr(part)?.extract::<BigInt>());
    Ok(Fraction::new(top?, bottom?))
}

pub fn optional_number(value: &Bound<PyAny>) -> PyResult<Option<Fraction>> {
    (!value.is_none()).then(|| number(value)).transpose()
}

fn given(value: &Bound<PyAny>) -> PyResult<Given> {
    let parts = || value.try_iter()?.map(|part| given(&part?)).collect::<PyResult<_>>();
    Ok(if value.is_instance_of::<PyBool>() {
        Given::Truth(value.extract()?)
    } else if value.is_instance_of::<PyString>() {
        Given::Label(value.extract()?)
    } else if value.is_instance_of::<PyTuple>() {
        Given::Tuple(parts()?)
    } else if value.is_instance_of::<PyList>() {
        Given::Handful(parts()?)
    } else if let Ok(range) = value.cast::<PyRange>() {
        Given::Range(range.getattr("start")?.extract()?, range.getattr("stop")?.extract::<i64>()? - 1)
    } else if let Ok(faces) = value.cast::<PyDict>() {
        let rows: Vec<_> =
            faces.iter().map(|(key, value)| Ok((given(&key)?, given(&value)?))).collect::<PyResult<_>>()?;
        let weighted = |(face, weight): &(Given, Given)| match weight {
            Given::Number(weight) => Some((face.clone(), weight.clone())),
            _ => None,
        };
        rows.iter().map(weighted).collect::<Option<_>>().map_or(Given::Table(rows), Given::Die)
    } else {
        Given::Number(number(value)?)
    })
}

pub fn by_name(values: &Bound<PyDict>) -> PyResult<Vec<(String, Given)>> {
    values.iter().map(|(name, value)| Ok((name.extract()?, given(&value)?))).collect()
}

pub fn fraction<'py>(py: Python<'py>, fraction: &Fraction) -> PyResult<Bound<'py, PyAny>> {
    static FRACTION: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    FRACTION.import(py, "fractions", "Fraction")?.call1((fraction.numerator(), fraction.denominator()))
}

/// An outcome or a key is an `int` if it is whole.
pub fn plainest<'py>(py: Python<'py>, number: &Fraction) -> PyResult<Bound<'py, PyAny>> {
    if number.is_integer() { Ok(number.numerator().into_pyobject(py)?.into_any()) } else { fraction(py, number) }
}
