//! The last lines that showed the job at work.

use crate::extract::job::Progress;

#[derive(Default)]
pub struct Latest {
    last: Option<Progress>,
    previous: Option<Progress>,
    trained: Option<Progress>,
}

impl Latest {
    /// Windows overlap, so a line may come twice or late. A bar that is drawn again unchanged has not moved.
    pub fn add(&mut self, progress: Progress) {
        let is_redrawn =
            |last: &Progress| last.quote.text == progress.quote.text && last.quote.text.contains("%|");
        if self.last.as_ref().is_some_and(|last| last.quote.place >= progress.quote.place || is_redrawn(last))
        {
            return;
        }
        if progress.loss.is_some() || progress.step.is_some() {
            self.trained = Some(progress.clone());
        }
        self.previous = self.last.replace(progress);
    }

    pub fn last(&self) -> Option<&Progress> {
        self.last.as_ref()
    }

    pub fn previous(&self) -> Option<&Progress> {
        self.previous.as_ref()
    }

    /// The last with a step or a loss, and not any progress bar.
    pub fn last_trained(&self) -> Option<&Progress> {
        self.trained.as_ref()
    }
}
