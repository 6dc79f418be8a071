//! Small dense systems of linear equations, whose coefficients may be formulas.

use super::Ratio;

/// Each row has a coefficient for each unknown, and then what they add up to. An unknown that the rows leave open takes the
/// value `open`. `None` if there is no solution. `check` is called between steps, and may end the work.
pub fn solve_rows<E>(
    mut rows: Vec<Vec<Ratio>>,
    unknowns: usize,
    open: &Ratio,
    check: &dyn Fn() -> Result<(), E>,
) -> Result<Option<Vec<Ratio>>, E> {
    let mut pivots: Vec<(usize, Vec<Ratio>)> = Vec::new();
    for column in 0..unknowns {
        let usable = (0..rows.len()).filter(|&row| !rows[row][column].is_zero());
        let Some(simplest) = usable.min_by_key(|&row| rows[row][column].letters().len()) else { continue };
        let pivot = rows.remove(simplest);
        for row in rows.iter_mut().filter(|row| !row[column].is_zero()) {
            check()?;
            let times = &row[column] / &pivot[column];
            for (entry, by) in row.iter_mut().zip(&pivot) {
                *entry = &*entry - &times * by;
            }
        }
        pivots.push((column, pivot));
    }
    if rows.iter().any(|row| !row[unknowns].is_zero()) {
        return Ok(None);
    }
    let mut values = vec![open.clone(); unknowns];
    for (column, row) in pivots.into_iter().rev() {
        check()?;
        let later: Ratio = (column + 1..unknowns).map(|other| &row[other] * &values[other]).sum();
        values[column] = (&row[unknowns] - later) / &row[column];
    }
    Ok(Some(values))
}
