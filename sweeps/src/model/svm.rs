//! Regression from a model in libsvm's text format: Σ weightᵢ·K(x, vectorᵢ) − ρ, in the file's order.

use std::collections::BTreeMap;

pub struct Svm {
    /// γ of K = exp(−γ·|x − v|²). Without it, K = x·v.
    gamma: Option<f64>,
    rho: f64,
    vectors: Vec<(f64, Vec<f64>)>,
}

impl Svm {
    pub fn parse(text: &str, dimensions: usize) -> Result<Self, String> {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let header = lines.by_ref().take_while(|line| *line != "SV");
        let header: BTreeMap<&str, &str> = header.filter_map(|line| line.split_once(' ')).collect();
        let field = |name| header.get(name).copied().ok_or(format!("its regression has no {name}"));
        if !matches!(field("svm_type")?, "nu_svr" | "epsilon_svr") {
            return Err("its svm_type is not a regression".to_owned());
        }
        let gamma = match field("kernel_type")? {
            "rbf" => Some(number(field("gamma")?)?),
            "linear" => None,
            other => return Err(format!("its kernel is {other:.40}, not rbf or linear")),
        };
        let vectors = lines.map(|line| vector(line, dimensions)).collect::<Result<Vec<_>, _>>()?;
        let stated = field("total_sv")?;
        if stated.parse() != Ok(vectors.len()) {
            return Err(format!("it has {} support vectors, not {stated:.40}", vectors.len()));
        }
        Ok(Self { gamma, rho: number(field("rho")?)?, vectors })
    }

    pub fn predict(&self, point: &[f64]) -> f64 {
        let kernel = |vector: &[f64]| {
            let pairs = point.iter().zip(vector);
            match self.gamma {
                Some(gamma) => (-gamma * pairs.map(|(x, v)| (x - v) * (x - v)).sum::<f64>()).exp(),
                None => pairs.map(|(x, v)| x * v).sum(),
            }
        };
        self.vectors.iter().map(|(weight, vector)| weight * kernel(vector)).sum::<f64>() - self.rho
    }
}

/// `WEIGHT INDEX:VALUE...`, with indices from 1 and zeros left out.
fn vector(line: &str, dimensions: usize) -> Result<(f64, Vec<f64>), String> {
    let mut words = line.split_whitespace();
    let weight = number(words.next().unwrap_or_default())?;
    let mut vector = vec![0.0; dimensions];
    for word in words {
        let (index, value) = word.split_once(':').unwrap_or_default();
        let slot =
            index.parse::<usize>().ok().and_then(|index| vector.get_mut(index.checked_sub(1)?));
        *slot.ok_or(format!("`{word:.40}` names none of its features"))? = number(value)?;
    }
    Ok((weight, vector))
}

fn number(text: &str) -> Result<f64, String> {
    let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or(format!("`{text:.40}` is not a number"))
}
