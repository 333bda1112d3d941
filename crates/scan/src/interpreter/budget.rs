//! The steps that each file may spend. Only repeated work is charged, and a script that spends its own budget takes
//! nothing from the others.

/// About ten milliseconds of work.
const FILE_STEPS: i64 = 150_000;

/// Libraries spend a bundle's budget before its own code comes. So each new address, up to a number, renews it.
const RENEWAL_STEPS: i64 = 15_000;
const MAX_RENEWALS: u32 = 200;

pub struct Budget<'a> {
    steps_left: Vec<i64>,
    renewals: u32,
    /// The file that pays for the work in hand.
    payer: u32,
    announce: &'a mut dyn FnMut(usize),
    announced: Option<u32>,
}

impl<'a> Budget<'a> {
    pub fn new(files: usize, announce: &'a mut dyn FnMut(usize)) -> Self {
        Self { steps_left: vec![FILE_STEPS; files], renewals: 0, payer: 0, announce, announced: None }
    }

    pub fn payer(&self) -> u32 {
        self.payer
    }

    /// Charges what follows to this file, and blames it if the process should die.
    pub fn work_on(&mut self, file: u32) {
        self.payer = file;
        if self.announced.replace(file) != Some(file) {
            (self.announce)(file as usize);
        }
    }

    /// Pays for repeated work, and says whether there was enough.
    pub fn spend(&mut self, steps: usize) -> bool {
        let left = &mut self.steps_left[self.payer as usize];
        *left -= steps as i64;
        *left > 0
    }

    /// Sees to it that at least so many steps are left.
    pub fn grant(&mut self, steps: i64) {
        let left = &mut self.steps_left[self.payer as usize];
        *left = steps.max(*left);
    }

    pub fn renew(&mut self) {
        if self.renewals < MAX_RENEWALS {
            self.renewals += 1;
            self.grant(RENEWAL_STEPS);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_spends_only_its_own_steps() {
        let mut announce = |_| {};
        let mut budget = Budget::new(2, &mut announce);
        assert!(!budget.spend(FILE_STEPS as usize));
        budget.work_on(1);
        assert!(budget.spend(1));
        budget.work_on(0);
        budget.renew();
        assert!(budget.spend(1));
    }
}
