"""Finds the measure word that Chinese puts between a number and a noun, as in 三笔贷款, three loans."""

from reportgen.wording import GENERAL_MEASURE

_NOUNS = {
    "笔": "贷款 借款 交易 订单 业务 付款 支付 转账 违约 逾期 坏账 赔款 存款 授信 申请 欺诈",
    "名": "患者 病人 客户 顾客 用户 学生 员工 儿童 婴儿 老人 人员 司机 旅客 乘客 会员 者 人",
    "例": "病例 死亡 复发 感染 手术 并发症 再入院 卒中",
    "份": "保单 合同 文件 文档 报告 问卷 简历 标本 病历",
    "起": "事故 事件 案件 赔案 故障",
    "次": "索赔 理赔 就诊 住院 访问 点击 通话 行程 请求 对话",
    "条": "记录 评论 消息 短信 数据 回答 日志",
    "张": "图片 图像 照片 影像 发票 卡",
    "家": "企业 公司 医院 银行 门店 机构 商户",
    "台": "设备 机器",
    "件": "商品 产品",
    "篇": "文章 论文",
    "封": "邮件",
    "辆": "车",
    "套": "房屋 住房",
    "道": "题 题目",
}
"""These are the nouns of each measure word. The last word of a compound decides: 住房贷款 are 贷款."""
_OF_NOUN = {noun: measure for measure, nouns in _NOUNS.items() for noun in nouns.split()}
_MEASURE_WORDS = {*_NOUNS, GENERAL_MEASURE, "位", "宗", "项"}


def measure_and_noun(given: str) -> tuple[str, str]:
    """Returns the measure word and the noun of `贷款`, of `笔贷款`, or for any other pair of `只/股票`."""
    measure, _slash, noun = (part.strip() for part in given.rpartition("/"))
    if measure != noun and 0 < len(measure) <= 2 and measure.isalpha():
        return measure, noun
    own = _of_noun(noun)
    # Many nouns merely start like a measure word, as 名单 and 家庭用户 do.
    first, rest = noun[:1], noun[1:]
    if len(rest) > 1 and (first == own != GENERAL_MEASURE or (first in _MEASURE_WORDS and rest in _OF_NOUN)):
        return first, rest
    return own, noun


def _of_noun(noun: str) -> str:
    """Returns the measure word of the longest known noun with which this one ends."""
    endings = (noun[start:] for start in range(len(noun)))
    return next((_OF_NOUN[ending] for ending in endings if ending in _OF_NOUN), GENERAL_MEASURE)
