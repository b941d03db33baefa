//! Each atom's features, with one tensor for each rank.

use candle_core::{Device, Result, Tensor, bail};

/// Added under a norm's square root, so that its gradient at zero is zero and not NaN.
const NORM_FLOOR: f64 = 1e-12;

/// Scalars, vectors and rank-2 tensors on atoms. The ranks may have different numbers of channels.
#[derive(Clone, Debug)]
pub struct Features {
    /// `[atoms, channels]`
    pub scalars: Tensor,
    /// `[atoms, 3, channels]`, in x, y, z order.
    pub vectors: Option<Tensor>,
    /// `[atoms, 5, channels]`, in the order of [`nmr_irreps::harmonics`].
    pub rank2: Option<Tensor>,
}

impl Features {
    /// One value for each channel that no rotation changes: the scalars, the norms of the vectors, then the norms
    /// of rank 2.
    /// # Errors
    /// Fails if the tensors' shapes do not fit together.
    pub fn invariants(&self) -> Result<Tensor> {
        Tensor::cat(&[vec![self.scalars.clone()], self.norms()?].concat(), 1)
    }

    /// For ranks 1 and 2, the dot product of each channel with the same one of `other`. Unlike a norm, it has a sign.
    /// # Errors
    /// Fails if `other` has other shapes.
    pub fn overlaps(&self, other: &Self) -> Result<Vec<Tensor>> {
        self.directional().zip(other.directional()).map(|(own, other)| (own * other)?.sum(1)).collect()
    }

    /// Multiplies each channel as a whole by its factor. `factors` is laid out as [`Self::invariants`].
    /// # Errors
    /// Fails if `factors` has another shape.
    pub fn scaled(&self, factors: &Tensor) -> Result<Self> {
        let [scalars, vectors, rank2] = self.channels()?;
        let expected = [self.scalars.dim(0)?, scalars + vectors + rank2];
        if factors.dims() != expected {
            bail!("scaling these features takes factors of shape {expected:?}, not {:?}", factors.dims());
        }
        let scale =
            |tensor: &Tensor, start| tensor.broadcast_mul(&factors.narrow(1, start, tensor.dim(2)?)?.unsqueeze(1)?);
        Ok(Self {
            scalars: self.scalars.mul(&factors.narrow(1, 0, scalars)?)?,
            vectors: self.vectors.as_ref().map(|tensor| scale(tensor, scalars)).transpose()?,
            rank2: self.rank2.as_ref().map(|tensor| scale(tensor, scalars + vectors)).transpose()?,
        })
    }

    /// Moves the features to a device.
    /// # Errors
    /// Fails if the device does.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        let moved = |tensor: &Option<Tensor>| tensor.as_ref().map(|tensor| tensor.to_device(device)).transpose();
        let (scalars, vectors) = (self.scalars.to_device(device)?, moved(&self.vectors)?);
        Ok(Self { scalars, vectors, rank2: moved(&self.rank2)? })
    }

    /// Selects the rows of `atoms`, a `u32` tensor.
    /// # Errors
    /// Fails if one is past the last.
    pub fn select(&self, atoms: &Tensor) -> Result<Self> {
        let select = |tensor: &Tensor| tensor.contiguous()?.index_select(atoms, 0);
        let [vectors, rank2] = [&self.vectors, &self.rank2].map(|own| own.as_ref().map(select).transpose());
        Ok(Self { scalars: select(&self.scalars)?, vectors: vectors?, rank2: rank2? })
    }

    /// Counts the channels of ranks 0, 1 and 2.
    /// # Errors
    /// Fails if the tensors' shapes do not fit together.
    pub fn channels(&self) -> Result<[usize; 3]> {
        let (atoms, scalars) = self.scalars.dims2()?;
        let count = |tensor: &Option<Tensor>, components: usize| match tensor.as_ref().map(Tensor::dims) {
            None => Ok(0),
            Some(&[rows, middle, channels]) if (rows, middle) == (atoms, components) => Ok(channels),
            Some(dims) => bail!("expected features of shape [{atoms}, {components}, channels], not {dims:?}"),
        };
        Ok([scalars, count(&self.vectors, 3)?, count(&self.rank2, 5)?])
    }

    pub(crate) fn expect_channels(&self, expected: [usize; 3], reader: &str) -> Result<()> {
        match self.channels()? {
            found if found == expected => Ok(()),
            found => bail!("{reader} reads {expected:?} channels of ranks 0, 1 and 2, not {found:?}"),
        }
    }

    /// The norm of each vector channel, and of each channel of rank 2.
    /// # Errors
    /// Fails if the device does.
    pub fn norms(&self) -> Result<Vec<Tensor>> {
        self.directional().map(|tensor| (tensor.sqr()?.sum(1)? + NORM_FLOOR)?.sqrt()).collect()
    }

    /// One row for each atom, as a convolution reads it.
    pub(crate) fn rows(&self) -> Result<Tensor> {
        let ranks = std::iter::once(&self.scalars).chain(self.directional());
        Tensor::cat(&ranks.map(|tensor| tensor.flatten_from(1)).collect::<Result<Vec<_>>>()?, 1)
    }

    fn directional(&self) -> impl Iterator<Item = &Tensor> {
        self.vectors.iter().chain(&self.rank2)
    }
}
