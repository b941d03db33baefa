//! The tokens of STAR, the syntax under mmCIF, NMR-STAR and NEF.

use std::ops::Range;

use crate::lines::Lines;
use crate::{Cause, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    /// `data_NAME`.
    Block,
    /// `save_NAME`, or the bare `save_` that closes it.
    Save,
    Loop,
    Stop,
    /// `_category.item`.
    Tag,
    /// A word, a quoted string or a text field.
    Value,
    /// A bare `.` or `?`.
    Null,
}

impl Token {
    fn of_word(word: &[u8]) -> Self {
        let starts = |keyword: &[u8]| word[..5].eq_ignore_ascii_case(keyword);
        match word {
            b"." | b"?" => Self::Null,
            [b'_', ..] => Self::Tag,
            [_, _, _, _, b'_'] if starts(b"loop_") => Self::Loop,
            [_, _, _, _, b'_'] if starts(b"stop_") => Self::Stop,
            [_, _, _, _, b'_', ..] if starts(b"data_") => Self::Block,
            [_, _, _, _, b'_', ..] if starts(b"save_") => Self::Save,
            _ => Self::Value,
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Value | Self::Null)
    }
}

/// A cursor over the tokens in some [`Lines`], which nothing else may move meanwhile.
#[derive(Default)]
pub(crate) struct Tokenizer {
    token: Option<Token>,
    /// The token's place in the current line, or `None` for a text field.
    span: Option<Range<usize>>,
    text_field: Vec<u8>,
    /// Where the rest of the current line starts.
    rest: usize,
    passed_comment: bool,
}

impl Tokenizer {
    /// Moves to the next token; `None` at the end of the file.
    pub fn advance(&mut self, lines: &mut Lines) -> Result<Option<Token>, Cause> {
        self.token = self.scan(lines)?;
        Ok(self.token)
    }

    pub fn token(&self) -> Option<Token> {
        self.token
    }

    /// The current token's text, without quotes. A null's is empty.
    pub fn text<'a>(&'a self, lines: &'a Lines) -> &'a [u8] {
        match (self.token, &self.span) {
            (None | Some(Token::Null), _) => b"",
            (_, Some(span)) => &lines.text()[span.clone()],
            (_, None) => &self.text_field,
        }
    }

    /// Whether the current token runs into the end of the file, so that it may be only the start of one.
    pub fn touches_end(&self, lines: &Lines) -> bool {
        !lines.is_terminated() && self.rest >= lines.text().len()
    }

    /// Whether the file has had any comment so far.
    pub fn passed_comment(&self) -> bool {
        self.passed_comment
    }

    fn scan(&mut self, lines: &mut Lines) -> Result<Option<Token>, Cause> {
        loop {
            let line = lines.text();
            let start = line.len() - line.get(self.rest..).unwrap_or_default().trim_ascii_start().len();
            match line.get(start) {
                Some(b';') if start == 0 => return self.scan_text_field(lines).map(Some),
                Some(&quote @ (b'\'' | b'"')) => return self.scan_quoted(lines, start + 1, quote).map(Some),
                Some(b'#') => self.passed_comment = true,
                Some(_) => return Ok(Some(self.scan_word(line, start))),
                None => {}
            }
            self.rest = 0;
            if !lines.advance()? {
                return Ok(None);
            }
        }
    }

    fn scan_word(&mut self, line: &[u8], start: usize) -> Token {
        self.rest = line[start..].iter().position(u8::is_ascii_whitespace).map_or(line.len(), |length| start + length);
        self.span = Some(start..self.rest);
        Token::of_word(&line[start..self.rest])
    }

    /// A quote closes a string only before a blank, so `"O5'"` and `'it's'` are each one value.
    fn scan_quoted(&mut self, lines: &Lines, start: usize, quote: u8) -> Result<Token, Cause> {
        let line = lines.text();
        let closes = |&k: &usize| line[k] == quote && line.get(k + 1).is_none_or(u8::is_ascii_whitespace);
        let end = (start..line.len()).find(closes).ok_or_else(|| match lines.is_terminated() {
            true => Cause::damaged("a quoted value is not closed"),
            false => Cause::Truncated("a quoted value"),
        })?;
        (self.span, self.rest) = (Some(start..end), end + 1);
        Ok(Token::Value)
    }

    fn scan_text_field(&mut self, lines: &mut Lines) -> Result<Token, Cause> {
        lines.text()[1..].clone_into(&mut self.text_field);
        while lines.advance()? {
            if lines.text().starts_with(b";") {
                (self.span, self.rest) = (None, 1);
                return Ok(Token::Value);
            }
            self.text_field.push(b'\n');
            self.text_field.extend_from_slice(lines.text());
            limits::at_most(self.text_field.len(), limits::LINE_BYTES, "bytes in a text field")?;
        }
        Err(Cause::Truncated("a text field"))
    }
}
