<?xml version="1.0" encoding="UTF-8"?>
<!-- The look of a Word file. A reference.docx replaces the defaults, and each style that it has by name.
     Type is in half points, and spaces are in twentieths of a point. -->
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults>
  <w:rPrDefault><w:rPr>
    <w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:eastAsia="Microsoft YaHei" w:cs="Arial"/>
    <w:sz w:val="18"/><w:szCs w:val="18"/><w:lang w:val="en-GB" w:eastAsia="zh-CN"/>
  </w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:spacing w:after="80" w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal">
  <w:name w:val="Normal"/><w:qFormat/>
  <w:rPr><w:color w:val="1B2330"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Title">
  <w:name w:val="Title"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="0" w:after="100" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:b/><w:sz w:val="38"/><w:szCs w:val="38"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Subtitle">
  <w:name w:val="Subtitle"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="0" w:after="40"/></w:pPr>
  <w:rPr><w:color w:val="535D6B"/><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Heading1">
  <w:name w:val="heading 1"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:keepLines/><w:pBdr><w:top w:val="single" w:sz="8" w:space="5" w:color="1B2330"/></w:pBdr><w:spacing w:before="320" w:after="80"/><w:outlineLvl w:val="0"/></w:pPr>
  <w:rPr><w:b/><w:sz w:val="25"/><w:szCs w:val="25"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Heading2">
  <w:name w:val="heading 2"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="170" w:after="60"/><w:outlineLvl w:val="1"/></w:pPr>
  <w:rPr><w:b/><w:sz w:val="20"/><w:szCs w:val="20"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Heading3">
  <w:name w:val="heading 3"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="120" w:after="40"/><w:outlineLvl w:val="2"/></w:pPr>
  <w:rPr><w:b/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Caption">
  <w:name w:val="caption"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepLines/><w:spacing w:before="120" w:after="80" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:color w:val="535D6B"/><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="ListParagraph">
  <w:name w:val="List Paragraph"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="50"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="TOCHeading">
  <w:name w:val="TOC Heading"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="320" w:after="80"/></w:pPr>
  <w:rPr><w:b/><w:sz w:val="25"/><w:szCs w:val="25"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="TOC1">
  <w:name w:val="toc 1"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="20"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Footer">
  <w:name w:val="footer"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="0"/></w:pPr>
  <w:rPr><w:color w:val="535D6B"/><w:sz w:val="15"/><w:szCs w:val="15"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Lead">
  <w:name w:val="Lead"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:rPr><w:sz w:val="20"/><w:szCs w:val="20"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Finding">
  <w:name w:val="Finding"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:pBdr><w:top w:val="single" w:sz="4" w:space="4" w:color="D5D9DE"/></w:pBdr><w:spacing w:before="120"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Note">
  <w:name w:val="Note"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:rPr><w:color w:val="535D6B"/><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Figure">
  <w:name w:val="Figure"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="100" w:after="0" w:line="240" w:lineRule="auto"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="TableText">
  <w:name w:val="Table Text"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="0" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="TableHeading">
  <w:name w:val="Table Heading"/><w:basedOn w:val="TableText"/><w:qFormat/>
  <w:rPr><w:color w:val="535D6B"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Gap">
  <w:name w:val="Gap"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="0" w:line="100" w:lineRule="exact"/></w:pPr>
  <w:rPr><w:sz w:val="4"/><w:szCs w:val="4"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Verdict">
  <w:name w:val="Verdict"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="4" w:color="535D6B"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="F3F5F7"/><w:ind w:left="140"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="VerdictPass">
  <w:name w:val="Verdict Pass"/><w:basedOn w:val="Verdict"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="4" w:color="11694B"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="F1F8F4"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="VerdictFail">
  <w:name w:val="Verdict Fail"/><w:basedOn w:val="Verdict"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="4" w:color="B3261E"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="FCF3F2"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="VerdictInconclusive">
  <w:name w:val="Verdict Inconclusive"/><w:basedOn w:val="Verdict"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="4" w:color="B88400"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="FDF8EC"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="ReviewerComment">
  <w:name w:val="Reviewer Comment"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="double" w:sz="6" w:space="4" w:color="535D6B"/></w:pBdr><w:spacing w:before="80" w:after="80"/><w:ind w:left="140"/></w:pPr>
</w:style>
<w:style w:type="character" w:styleId="Hyperlink">
  <w:name w:val="Hyperlink"/><w:qFormat/>
  <w:rPr><w:color w:val="0A5C94"/><w:u w:val="single"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Muted">
  <w:name w:val="Muted"/><w:qFormat/>
  <w:rPr><w:color w:val="535D6B"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Small">
  <w:name w:val="Small"/><w:qFormat/>
  <w:rPr><w:color w:val="535D6B"/><w:sz w:val="14"/><w:szCs w:val="14"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Code">
  <w:name w:val="Code"/><w:qFormat/>
  <w:rPr><w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/><w:noProof/><w:color w:val="535D6B"/><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Bad">
  <w:name w:val="Bad"/><w:qFormat/>
  <w:rPr><w:color w:val="B3261E"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Doubtful">
  <w:name w:val="Doubtful"/><w:qFormat/>
  <w:rPr><w:color w:val="8A5A00"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Good">
  <w:name w:val="Good"/><w:qFormat/>
  <w:rPr><w:color w:val="11694B"/></w:rPr>
</w:style>
<w:style w:type="table" w:customStyle="1" w:styleId="AuditTable">
  <w:name w:val="Audit Table"/>
  <w:tblPr>
    <w:tblBorders><w:bottom w:val="single" w:sz="4" w:space="0" w:color="D5D9DE"/><w:insideH w:val="single" w:sz="4" w:space="0" w:color="D5D9DE"/></w:tblBorders>
    <w:tblCellMar><w:top w:w="40" w:type="dxa"/><w:left w:w="0" w:type="dxa"/><w:bottom w:w="40" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="6" w:space="0" w:color="535D6B"/></w:tcBorders></w:tcPr></w:tblStylePr>
</w:style>
<w:style w:type="table" w:customStyle="1" w:styleId="ReviewerTable">
  <w:name w:val="Reviewer Table"/><w:basedOn w:val="AuditTable"/>
  <w:tblPr>
    <w:tblInd w:w="40" w:type="dxa"/>
    <w:tblBorders><w:left w:val="double" w:sz="6" w:space="0" w:color="535D6B"/><w:bottom w:val="single" w:sz="4" w:space="0" w:color="D5D9DE"/><w:insideH w:val="single" w:sz="4" w:space="0" w:color="D5D9DE"/></w:tblBorders>
    <w:tblCellMar><w:top w:w="40" w:type="dxa"/><w:left w:w="100" w:type="dxa"/><w:bottom w:w="40" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
</w:style>
<w:style w:type="table" w:customStyle="1" w:styleId="SideBySide">
  <w:name w:val="Side by Side"/>
  <w:tblPr><w:tblCellMar><w:top w:w="0" w:type="dxa"/><w:left w:w="0" w:type="dxa"/><w:bottom w:w="0" w:type="dxa"/><w:right w:w="200" w:type="dxa"/></w:tblCellMar></w:tblPr>
</w:style>
</w:styles>
