//! The report as JUnit XML: a test case for each threshold.

use super::{Check, Report, escape};

impl Report {
    pub(crate) fn junit(&self) -> String {
        let lines = |all: &[String]| all.iter().map(|line| escape(line) + "\n").collect::<String>();
        let case = |Check { name, passed, detail }: &Check| {
            let failure = format!(
                "<failure message=\"{}\">{}</failure>",
                escape(detail),
                lines(&self.failures)
            );
            format!(
                "<testcase classname=\"wego-bots\" name=\"{}\">{}</testcase>\n",
                escape(name),
                if *passed { "" } else { &failure }
            )
        };
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n\
             <testsuite name=\"wego-bots\" tests=\"{}\" failures=\"{}\" errors=\"0\" time=\"{}\">\n\
             {}<system-out>{}</system-out>\n</testsuite>\n</testsuites>\n",
            self.checks.len(),
            self.checks.iter().filter(|check| !check.passed).count(),
            self.seconds,
            self.checks.iter().map(case).collect::<String>(),
            lines(&self.lines()),
        )
    }
}
