//! The salience ranking's loops.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use strudel_core::rank::{self, Node, Sparse};

use crate::tables::array;

#[pyclass(module = "strudel._core", frozen)]
pub struct Forest(rank::Forest);

#[pymethods]
impl Forest {
    /// A node is a feature, a threshold and two children, or with the feature -1 a leaf's value.
    #[new]
    fn new(trees: Vec<Vec<(isize, f32, usize, usize)>>, features: usize) -> PyResult<Self> {
        let node = |(feature, value, low, high)| match usize::try_from(feature) {
            Ok(feature) => Node::Split { feature, threshold: value, children: [low, high] },
            Err(_) => Node::Leaf(value),
        };
        let trees: Vec<Vec<_>> = trees.into_iter().map(|tree| tree.into_iter().map(node).collect()).collect();
        rank::Forest::new(&trees, features).map(Self).ok_or_else(|| PyValueError::new_err("a tree is damaged"))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        features: Vec<PyReadonlyArray1<f32>>,
        rows: usize,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let features = &features.iter().map(PyReadonlyArray1::as_slice).collect::<Result<Vec<_>, _>>()?;
        Ok(array(py, py.detach(|| self.0.predict(features, rows))))
    }
}

#[pyfunction]
pub fn ordered<'py>(
    py: Python<'py>,
    groups: PyReadonlyArray1<i64>,
    values: PyReadonlyArray1<f32>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let (groups, values) = (groups.as_slice()?, values.as_slice()?);
    Ok(array(py, py.detach(|| rank::ordered(groups, values))))
}

type Rows<'py> = (PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, u32>);

#[pyfunction]
pub fn neighbour_sums<'py>(
    py: Python<'py>,
    asked: Rows,
    neighbours: PyReadonlyArray2<u32>,
    weights: PyReadonlyArray2<f32>,
    known: Rows,
    values: PyReadonlyArray2<u8>,
    width: usize,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    let asked = Sparse { starts: asked.0.as_slice()?, columns: asked.1.as_slice()? };
    let known = Sparse { starts: known.0.as_slice()?, columns: known.1.as_slice()? };
    let each = neighbours.shape()[1].max(1);
    let (neighbours, values) =
        (neighbours.as_slice()?.chunks(each).zip(weights.as_slice()?.chunks(each)), values.as_slice()?);
    Ok(array(
        py,
        py.detach(|| rank::neighbour_sums(asked, neighbours, known, values.as_chunks().0, width)).into_flattened(),
    ))
}

#[pyfunction]
pub fn likeness_sums<'py>(
    py: Python<'py>,
    groups: PyReadonlyArray1<i64>,
    vectors: PyReadonlyArray2<i8>,
    values: PyReadonlyArray2<f32>,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    let (width, groups, vectors, values) =
        (vectors.shape()[1], groups.as_slice()?, vectors.as_slice()?, values.as_slice()?);
    Ok(array(py, py.detach(|| rank::likeness_sums(groups, vectors, width, values.as_chunks().0)).into_flattened()))
}
