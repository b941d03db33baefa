//! The arguments that describe the sample.

use nmr_predict::Sample;

#[derive(clap::Args)]
pub struct Conditions {
    /// The sample's pH, at which every group titrates [default: the file's charges, else 7]
    #[arg(long, allow_negative_numbers = true)]
    pub ph: Option<f64>,
    /// The sample's temperature in kelvin [default: 298]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    pub temperature: Option<f64>,
    /// The share of the hydrogens on carbon that are deuterons [default: 0]
    #[arg(long, value_name = "0..1", allow_negative_numbers = true)]
    deuteration: Option<f64>,
}

impl Conditions {
    /// The id that clap gives to the three as a group.
    pub const GROUP: &str = "Conditions";

    pub fn sample(&self) -> Sample {
        Sample::given(self.ph, self.temperature, self.deuteration)
    }
}
